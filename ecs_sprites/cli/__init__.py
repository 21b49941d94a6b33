"""The ``ecs-sprites`` command. Each subcommand is a module with HELP, EXAMPLE, add_arguments and run."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from ecs_sprites import __version__
from ecs_sprites.errors import EcsSpritesError, EcsSpritesWarning, printable, suggest

COMMANDS = ("new", "run", "render", "simulate", "check", "schema", "build", "pack", "inspect", "stress")
BAD_INPUT = 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # what a shell reports for those signals


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, without the program's name, and return the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # names that the console's encoding lacks
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", EcsSpritesWarning)
            warnings.showwarning = _show_warning
            status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except EcsSpritesError as error:
        print(error, file=sys.stderr)
    except MemoryError:
        print("ecs-sprites: there is not enough memory for this", file=sys.stderr)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except OSError as error:  # such as a full disk behind standard output
        print(f"ecs-sprites: {error}", file=sys.stderr)
        _discard_output()
    return BAD_INPUT


def _run(argv: list[str]) -> int:
    parser = _parser()
    try:
        if argv and not argv[0].startswith("-") and argv[0] not in COMMANDS:
            is_scene = argv[0].endswith(".toml")
            hint = f"; did you mean run {argv[0]}?" if is_scene else suggest(argv[0], COMMANDS)
            parser.error(f"unknown command {argv[0]!r}{hint}")
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    if args.command is None:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    return args.command.run(args)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ecs-sprites",
        description="Run, draw and check scenes of animated sprites, and pack their art.",
        epilog="example:\n  ecs-sprites new mygame\n  ecs-sprites run mygame/scene.toml",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"ecs-sprites {__version__}")
    parser.set_defaults(command=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name,
            help=module.HELP,
            description=f"{module.HELP[0].upper()}{module.HELP[1:]}.",
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(command=module)
    return parser


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # a shell's wildcard brings in the names of files


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def _discard_output() -> None:
    """Stop Python from trying to write what is left of standard output again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
