"""The build, on a small checkout whose kernels are those in examples/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("Cython")
ROOT = Path(__file__).resolve().parents[2]
KERNELS = Path("ecs_sprites", "kernels")
PLUGINS = Path("ecs_sprites", "plugins")
PLUGIN_FILES = {
    "gusts/gust.h": "static int gust(void) { return 4; }",
    "gusts/gusting.pxd": 'cdef extern from "gust.h":\n    int gust()',
    "wind/blow.pyx": """# build: avx2
from ecs_sprites.plugins.gusts.gusting cimport gust
def blow():  # clamping is only a word here
    return gust() * 10 + 1
""",
}


def python(folder, *arguments, **settings):
    """The checked build is also the quicker to compile."""
    settings = os.environ | {"PYTHONPATH": str(folder), "ECS_SPRITES_BUILD": "checked"} | settings
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=settings, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def build(folder, **settings):
    return python(folder, "tools/build_kernels.py", **settings)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "tools", folder / "tools")
    shutil.copytree(Path(__file__).parent / "examples", folder / KERNELS)
    (folder / "ecs_sprites" / "__init__.py").write_text("import ecs_sprites.kernels")
    for name, text in PLUGIN_FILES.items():
        (folder / PLUGINS / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / PLUGINS / name).write_text(text)
        (folder / PLUGINS / name).with_name("__init__.py").touch()
    (folder / PLUGINS / "__init__.py").touch()
    (folder / "ecs_sprites" / "stage").mkdir()
    for name in ("__init__.py", "sources.py", "cpu.pyx", "cpu.pxd", "threads.h", "spinning.h"):
        shutil.copy(ROOT / KERNELS / name, folder / KERNELS)
    assert "are not built" in python(folder, "-c", "import ecs_sprites.kernels.loops")
    output = build(folder)
    assert (folder / KERNELS / "built.txt").exists(), output
    return folder


@pytest.fixture
def checkout(built):
    """It is put back afterwards, which the cache makes quick."""
    before = {path: path.read_bytes() for path in (built / "ecs_sprites").rglob("*.*")}
    yield built
    for path, content in before.items():
        path.write_bytes(content)
    assert build(built) == ""


@pytest.mark.parametrize("avx2", ["0", "1"])
def test_a_loop_gives_numpys_bits_with_no_cython_installed(built, avx2):
    program = """
import sys
sys.modules["cython"] = sys.modules["Cython"] = None
import numpy as np
from ecs_sprites.kernels import AVX2, cpu, loops
position, velocity = np.random.default_rng(0).random((2, 1000), np.float32)
expected = position + velocity * np.float32(0.1)
velocity.flags.writeable = False
loops.advance(position, velocity, 0.1, -5, 10**9)
wanted = cpu.has_avx2() and sys.argv[1] == "1"
print((position == expected).all(), ("avx2" in loops.__file__) == wanted, AVX2 == wanted)
"""
    assert python(built, "-c", program, avx2, ECS_SPRITES_AVX2=avx2) == "True True True\n"


def test_extension_types(built):
    program = """
import array, gc, weakref
from ecs_sprites.kernels.classes import Cell, Tagged
class Owner:
    x = Cell(array.array("f", [1]))
owner, tagged = Owner(), Tagged([1, 2])
owner.x += 2
tagged[1] = 5
tagged.extend(range(2))
print(owner.x, tagged, tagged.tag, isinstance(tagged, list))
tagged += [tagged, owner]
gone = weakref.ref(owner)
del tagged, owner
gc.collect()
print(gone())
"""
    assert python(built, "-c", program) == "3.0 [1, 5, 0, 1] 1 True\nNone\n"


def test_the_checked_build_catches_a_wild_index(built):
    program = "import numpy, ecs_sprites.kernels.loops as k; k.unguarded(numpy.zeros((2, 2), 'i'), 2)"
    assert "IndexError" in python(built, "-c", program)


def test_the_checked_build_is_not_run_by_mistake(built):
    assert "as a fast build" in python(built, "-c", "import ecs_sprites.kernels", ECS_SPRITES_BUILD="")


def test_a_changed_header_is_noticed_and_only_its_users_are_built(checkout):
    with open(checkout / KERNELS / "clamping.pxd", "a") as file:
        file.write("# changed\n")
    assert "out of date" in python(checkout, "-c", "import ecs_sprites.kernels")
    assert build(checkout) == "Compiling kernels/loops.pyx\n"
    assert python(checkout, "-c", "import ecs_sprites.kernels.loops") == ""


def test_a_plugin_has_a_kernel_that_uses_the_header_of_another(checkout):
    program = "from ecs_sprites.plugins.wind import blow as k; import ecs_sprites as es\n"
    program += "print(k.blow(), ('avx2' in k.__file__) == es.kernels.AVX2)"
    assert python(checkout, "-c", program) == "41 True\n"
    (checkout / PLUGINS / "gusts/gust.h").write_text("static int gust(void) { return 5; }")
    assert "out of date" in python(checkout, "-c", program)
    assert build(checkout) == "Compiling plugins/wind/blow.pyx\n"
    assert python(checkout, "-c", program) == "51 True\n"


def test_a_lost_binary_is_noticed_and_a_removed_kernel_goes(checkout):
    for binary in (checkout / KERNELS).glob("classes.*[od]"):
        binary.unlink()
    assert "out of date" in python(checkout, "-c", "import ecs_sprites.kernels.classes")
    (checkout / KERNELS / "loops.pyx").unlink()
    assert build(checkout) == ""
    assert "ModuleNotFoundError" in python(checkout, "-c", "import ecs_sprites.kernels.loops")


def test_missing_headers_give_one_line(built):
    program = "import runpy, sysconfig; sysconfig.get_path = str\n"
    program += "runpy.run_path('tools/build_kernels.py', run_name='__main__')"
    (line,) = python(built, "-c", program).splitlines()
    assert f"python3.{sys.version_info.minor}-dev" in line
