"""Refusals come before the allocation, and work grows in step with the scene."""

import contextlib
import os
import subprocess
import sys

import pytest

import ecs_sprites as es
from tests.scene.helper import HERO, ROOT, folder, write  # noqa: F401

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from ecs_sprites.cli import main
sys.exit(main(["check", "scene.toml"]))
"""


def check_under_a_cap():
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on address space")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "-c", CAPPED], capture_output=True, text=True, timeout=60, env=environment
    )


def chain_of_includes(length, twice):
    for number in range(length):
        names = [f"{side}{number + 1}.toml" for side in "ab"[: 1 + twice]] if number + 1 < length else []
        for side in "ab":
            write(f"include = {names}\n[[entities]]", f"{side}{number}.toml")
    return 'include = "a0.toml"'


BIG = "sprite = 'hero'\nposition = { min = [0, 0], max = [9, 9] }\nphase = { min = 0, max = 1 }\n"
REFUSED = {
    "count": (lambda: f"[[entities]]\n{BIG}count = 10000000000", "limits.entities"),
    "random count": (
        lambda: f"[[entities]]\n{BIG}count = {{ min = 1, max = 10000000000 }}",
        "limits.entities",
    ),
    "sum of counts": (lambda: f"[[entities]]\n{BIG}count = 19000000\n" * 50, "limits.entities"),
    "include cycle": (lambda: 'include = "scene.toml"', "cycle"),
    "deep includes": (lambda: chain_of_includes(200, twice=False), "limits.nesting"),
    "template cycle": (lambda: 'templates.a.template = "a"', "cycle"),
    "deep templates": (
        lambda: (
            "".join(f'templates.t{n}.template = "t{n + 1}"\n' for n in range(5000)) + "templates.t5000 = {}"
        ),
        "limits.nesting",
    ),
    "deep lists": (lambda: "seed = " + "[" * 100_000 + "]" * 100_000, "limits.nesting"),
    "deep keys": (lambda: "a." * 100_000 + "a = 1", "limits.nesting"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_refusal_is_one_line_that_names_the_limit(case):
    make, named = REFUSED[case]
    write(make(), tail=HERO)
    result = check_under_a_cap()
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert named in line and ".toml" in line


def test_includes_that_double_forty_times_are_each_read_once():
    write(chain_of_includes(40, twice=True))
    assert "ok (0 sprites, 79 entities)" in check_under_a_cap().stdout


def calls_to_load(text):
    """Function calls stand in for time, which is too noisy to assert on."""
    write(text, tail=HERO)
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        with contextlib.suppress(es.SceneError):
            es.load_scene("scene.toml")
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize(
    "entity",
    [
        'name = "e{0}"\nsprite = "hero"\nposition = [{0}, 0]',
        'name = "e{0}"\nsprite = "hero"\ncount = 2',
        'name = "e{0}"\nsprite = "hero"\nparent = "root"',
        'sprite = "hero"\naction = "none"\nspin = "fast"',
        'name = "e{0}"\nparent = "missing{0}"',
    ],
)
def test_ten_times_the_entities_cost_about_ten_times_as_much(entity):
    def scene(count):
        return (
            "".join(f"[[entities]]\n{entity.format(n)}\n" for n in range(count))
            + '[[entities]]\nname = "root"'
        )

    calls_to_load(scene(1))
    assert calls_to_load(scene(1500)) < 12 * calls_to_load(scene(150))
