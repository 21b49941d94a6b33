"""The entries of the command line. The item of `ecs-sprites run` is `command:run`."""

import argparse
import importlib
from collections.abc import Iterator

from ecs_sprites.cli import COMMANDS
from tools.reference import Entry, listed, prose, table


def sentence(text: str) -> str:
    return prose(f"{text[0].upper()}{text[1:]}.")


def entries() -> Iterator[tuple[str, Entry]]:
    """Each command, from its help. An option that an earlier command has too is only named."""
    first: dict[tuple[str, str], str] = {}
    for name in COMMANDS:
        module = importlib.import_module(f"ecs_sprites.cli.{name}")
        parser = argparse.ArgumentParser(add_help=False)
        module.add_arguments(parser)
        rows, shared = [], {}
        for action in parser._actions:
            flags, meaning = ", ".join(action.option_strings), action.help % vars(action)
            owner = first.setdefault((flags, meaning), name) if flags else name
            if owner != name:
                shared.setdefault(owner, []).append(flags)
                continue
            value = "{" + ",".join(action.choices) + "}" if action.choices else action.metavar or ""
            required = " It is required." * bool(flags and action.required)
            rows.append([f"`{f'{flags} {value}'.strip()}`", sentence(meaning) + required])
        parts = [sentence(module.HELP), f"```sh\n{module.EXAMPLE}\n```", table(("Argument", "Meaning"), rows)]
        parts += [
            f"Like [`{each}`](@command:{each}), it takes {listed(same)}." for each, same in shared.items()
        ]
        yield f"command:{name}", Entry("", parts)
