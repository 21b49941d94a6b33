"""``ecs-sprites schema``: the JSON Schema of scenes."""

import argparse
import json
from typing import Any

HELP = "print the JSON Schema of scene files, with which editors complete and check them"
EXAMPLE = "ecs-sprites schema > scene.schema.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    """Print the schema."""
    print(schema_text(), end="")
    return 0


def schema_text() -> str:
    """The schema as JSON, with a line for each key of a scene, so that a change to one is easy to see."""
    from ecs_sprites.built_in import PLUGINS
    from ecs_sprites.scene.schema import scene_json_schema

    return _laid_out(scene_json_schema(PLUGINS), "") + "\n"


def _laid_out(value: Any, indent: str) -> str:
    flat = json.dumps(value)
    if not isinstance(value, dict) or flat.count('"description"') < 2:
        return flat
    lines = [f"{indent}  {json.dumps(key)}: {_laid_out(item, indent + '  ')}" for key, item in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
