import importlib
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from ecs_sprites import cli
from ecs_sprites.cli import main
from tests.scene.helper import HERO, ROOT, folder, write  # noqa: F401

ENDLESS = ["simulate", "scene.toml", "--steps", "1000000000", "--every", "1"]


def start(*arguments, stdout=subprocess.PIPE, **environment):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    command = [sys.executable, "-m", "ecs_sprites", *arguments]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=environment)


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_each_help_has_an_example_that_parses(name, capsys):
    example = importlib.import_module(f"ecs_sprites.cli.{name}").EXAMPLE
    assert main([name, "--help"]) == 0
    assert example in capsys.readouterr().out
    program, *arguments = shlex.split(example.partition(" > ")[0])
    assert (program, arguments[0]) == ("ecs-sprites", name)
    cli._parser().parse_args(arguments)


def test_version(capsys):
    version = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)[0]
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"ecs-sprites {version}\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "usage: ecs-sprites"),
        ("rendr a.toml", "did you mean render?"),
        ("a.toml", "did you mean run a.toml?"),
        ("simulate a.toml --steps -1", "expected a whole number from 0"),
        ("simulate a.toml --steps 1 --dt 1/0", "such as 0.5 or 1/60"),
        ("simulate a.toml --steps 1 --dt nan", "such as 0.5 or 1/60"),
        ("simulate a.toml --steps 1 --dt 1e99", "--dt: expected seconds"),
        ("simulate a.toml --steps 1", "cannot find a.toml"),
    ],
)
def test_bad_input_exits_with_2(line, expected, capsys):
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert out == "" and expected in err


def test_check_goes_through_every_scene(capsys):
    write("entities = [{ postion = 1 }]", "bad.toml")
    write("entities = [{ count = 1000, components.Health.points = 3 }]", "good.toml", HERO)
    assert main(["check", "bad.toml", "none.toml", "good.toml"]) == 2
    out, err = capsys.readouterr()
    assert out == "good.toml: ok (1 sprite, 1,000 entities)\n"
    assert [line.split(";")[0] for line in err.splitlines()] == [
        "bad.toml:1: entities[0].postion: unknown key",
        "cannot find none.toml",
        "note: good.toml: left out and not checked, as only Python code can define them: Health",
    ]
    assert main(["check", "good.toml"]) == 0


def test_a_warning_is_one_plain_line(capsys):
    write("entities = [{ components.Health = {} }, { components.Mana = {} }]")
    assert main(["simulate", "scene.toml", "--steps", "1"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("warning: scene.toml: ") and line.endswith("Health, Mana")


def test_schema_prints_the_published_file(capsys):
    assert main(["schema"]) == 0
    assert capsys.readouterr().out == (ROOT / "docs" / "scene.schema.json").read_text(encoding="utf-8")


def test_names_that_the_console_cannot_show_are_escaped():
    write("seed = 1", "é.toml")
    with start("check", "é.toml", PYTHONIOENCODING="ascii") as process:
        assert process.communicate(timeout=60) == ("\\xe9.toml: ok (0 sprites, 0 entities)\n", "")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")
class TestEndingEarly:
    def test_a_closed_pipe_is_silent(self):
        write("[[entities]]")
        with start(*ENDLESS) as process:
            process.stdout.readline()
            process.stdout.close()
            assert (process.stderr.read(), process.wait(60)) == ("", 141)

    def test_ctrl_c_is_one_word(self):
        write("[[entities]]")
        # A shell's background jobs ignore the signal, and a child would inherit that.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with start(*ENDLESS) as process:
                process.stdout.readline()
                process.send_signal(signal.SIGINT)
                assert (process.communicate(timeout=60)[1], process.returncode) == ("interrupted\n", 130)
        finally:
            signal.signal(signal.SIGINT, before)

    @pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
    def test_a_full_disk_is_one_line(self):
        with open("/dev/full", "w") as full, start("schema", stdout=full) as process:
            (line,) = process.communicate(timeout=60)[1].splitlines()
        assert process.returncode == 2 and "No space left" in line
