import json
import tomllib

import jsonschema
import pytest

from ecs_sprites.built_in import PLUGINS
from ecs_sprites.cli.schema import schema_text
from ecs_sprites.scene.schema import scene_json_schema
from tests.scene.helper import ENTITY_SPEC, FIXTURE, ROOT, SCENE_SPEC

PUBLISHED = ROOT / "docs" / "scene.schema.json"
FOLDERS = (ROOT / "scenes", ROOT / "ecs_sprites" / "starter", FIXTURE)
SCENES = sorted(path for folder in FOLDERS for path in folder.rglob("*.toml"))


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(schema_text())
    assert schema == scene_json_schema(PLUGINS)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_an_entity_takes_every_keyword_of_spawn():
    assert set(ENTITY_SPEC.keys) == {*PLUGINS.keywords, "name", "count", "static", "template", "components"}


def test_the_published_schema_is_current():
    assert PUBLISHED.read_text(encoding="utf-8") == schema_text(), (
        "run: ecs-sprites schema > docs/scene.schema.json"
    )


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_every_scene_fits_the_json_schema(validator, path):
    validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    "text",
    [
        "format = 2",
        "window.size = [1]",
        "input.jump = 'spaec'",
        "sprites.a.gird = 8",
        "templates.a.name = 'a'",
        "entities = [{ postion = [1, 2] }]",
        "entities = [{ position = [1, 2, 3] }]",
        "entities = [{ phase = { min = 0, max = 2 } }]",
        "entities = [{ spin = { min = 0 } }]",
        "entities = [{ edges = { choice = ['warp'] } }]",
        "entities = [{ emitter = { alpha = 256 } }]",
        "entities = [{ emitter = { parent = 'a' } }]",
    ],
)
def test_both_validators_refuse_the_same(validator, text):
    data = tomllib.loads(text)
    assert list(SCENE_SPEC.errors(data)) and not validator.is_valid(data)
