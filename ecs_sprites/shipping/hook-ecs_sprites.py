"""What PyInstaller cannot see: modules that load on first use, compiled kernels and shaders."""

import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

_TOOLS = ("__main__", "cli", "shipping", "starter", "web")


def _files(package: str, *patterns: str) -> Iterator[tuple[Path, Path]]:
    """Each with its place in the program. They are listed, since importing pyglet's would open a window."""
    folder = Path(find_spec(package).origin).parent  # type: ignore[arg-type, union-attr]
    for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
        if (place := path.relative_to(folder.parent)).parts[1].removesuffix(".py") not in _TOOLS:
            yield path, place


_modules = [*_files("ecs_sprites", "**/*.py", "**/*.so", "**/*.pyd")]
_modules += _files("pyglet", "gl/*.py", "libs/egl/*.py")
hiddenimports = [
    ".".join((*place.parts[:-1], place.name.partition(".")[0])).removesuffix(".__init__")
    for _, place in _modules
    if place.parent.name != "avx2"
]
excludedimports = ["cython", "Cython"]  # only the kernels' sources import it
binaries = [(str(path), str(place.parent)) for path, place in _files("ecs_sprites", "**/*.so", "**/*.pyd")]
datas = [(str(path), str(place.parent)) for path, place in _files("ecs_sprites", "**/*.glsl")]
# As source, so that `build` can take the user's folder out of it.
module_collection_mode = {
    path.stem: "py" for path in Path(sysconfig.get_path("stdlib")).glob("_sysconfigdata*.py")
}
