"""The folder and the zip that `ecs-sprites build --web` writes."""

import hashlib
import html
import io
import json
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ecs_sprites.atomic import atomic_write
from ecs_sprites.errors import FileError
from ecs_sprites.shipping.output import NOT_A_BUILD, check_output, replacing, write_file
from ecs_sprites.web.checks import problems_in
from ecs_sprites.web.converting import for_the_page, needs_shaping
from ecs_sprites.web.packages import Packages
from ecs_sprites.web.runtime import SHAPING

_MARK = "libraries.bin"
_FETCHED = ("pyodide.asm.wasm", "python_stdlib.zip", "libraries.bin", "game.zip")
_SITE_PACKAGES = "lib/python3.14/site-packages"


def zip_of(folder: Path) -> Path:
    """The zip that goes with a site's folder."""
    return Path(f"{os.path.abspath(folder)}.zip")


def check_site_output(folder: Path) -> None:
    """Only an earlier build is ever replaced."""
    check_output(folder, _MARK)
    archive = zip_of(folder)
    if archive.exists() and not (zipfile.is_zipfile(archive) and zipfile.Path(archive, _MARK).exists()):
        raise FileError(NOT_A_BUILD, file=str(archive))


def make_site(
    script: Path, places: Mapping[Path, Path], runtime: Mapping[str, bytes], name: str | None
) -> tuple[dict[str, bytes], list[str]]:
    """The site's files by name, and a line for each thing that will not work in it."""
    files = {place: data for place, data in runtime.items() if not place.startswith(SHAPING)}
    facts = json.loads(files.pop("runtime.json"))
    packages, problems = Packages(facts["modules"]), []
    for path in sorted(places):
        shown = os.path.relpath(path, script.parent)
        for line, message in [*packages.take_imports(path, script.parent), *problems_in(path)]:
            problems.append(f"{shown}:{line}: {message}" if line else f"{shown}: {message}")
    game = {
        f"game/{place.as_posix()}": for_the_page(path.read_bytes(), path) for path, place in places.items()
    }
    libraries = {place: path.read_bytes() for place, path in packages.files.items()}
    texts = [*game.values(), *(data for place, data in libraries.items() if not place.endswith(".py"))]
    if "uharfbuzz" in packages.asked or any(map(needs_shaping, texts)):
        libraries |= {place: data for place, data in runtime.items() if place.startswith(SHAPING)}
    game |= {f"{_SITE_PACKAGES}/{place}": data for place, data in libraries.items()}
    files["game.zip"] = _zipped(game)
    files |= {place: path.read_bytes() for place, path in packages.licences.items()}
    settings = {
        "script": f"/game/{places[script].as_posix()}",
        # Many games may share a host's storage, and most scripts are called game.py.
        "id": _digest((name or f"{script.parent.name}/{script.name}").encode(errors="replace")),
        "lock": facts["lock"],
        "files": {each: {"size": len(files[each]), "version": _digest(files[each])} for each in _FETCHED},
    }
    fields = {"title": html.escape(name or script.stem), "settings": html.escape(json.dumps(settings))}
    page = re.sub(r"\{\{(\w+)\}\}", lambda found: fields[found[1]], files["index.html"].decode())
    return files | {"index.html": page.encode(errors="replace")}, problems


def write_site(files: Mapping[str, bytes], folder: Path) -> None:
    """Write the folder and its zip. An older build goes last."""
    with replacing(folder) as new:
        for name, data in files.items():
            write_file(new / name, data)
        with atomic_write(zip_of(folder)) as stream:
            stream.write(_zipped(files))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """With no dates in it, so that the same game gives the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return file.getvalue()
