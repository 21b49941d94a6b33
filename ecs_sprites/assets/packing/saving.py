"""Writing a sprite as PNG pages and TexturePacker JSON, with no harm to a file that is not an earlier atlas.

Each file has a signature, of its page's number and its content. By that a later run knows it from a user's
own, and sees whether it was edited.
"""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from PIL import Image, PngImagePlugin

from ecs_sprites.assets.decoding import decoding, open_image
from ecs_sprites.assets.directions import plain_turns
from ecs_sprites.assets.files import read_bytes, read_json
from ecs_sprites.assets.formats.packed import FORMAT, KEY
from ecs_sprites.assets.images import png_bytes
from ecs_sprites.assets.naming import UntimedAction
from ecs_sprites.assets.packing.atlas import Atlas, pack
from ecs_sprites.assets.sprite import SpriteDef, plain_marks
from ecs_sprites.atomic import replace_together
from ecs_sprites.errors import EcsSpritesError, FileError, InvalidValueError

_NOT_OURS = {"edited": "has been edited since it was packed", "foreign": "is not from this atlas"}
_PACKED = 0.5  # how far through the work packing ends, for `progress`
_SIGNATURE = "ecs_sprites_stamp"


def save_atlas(
    sprite: SpriteDef,
    path: str | os.PathLike[str],
    *,
    force: bool = False,
    protect: Iterable[str | os.PathLike[str]] = (),
    progress: Callable[[float], object] | None = None,
    **options: Any,
) -> Atlas:
    """Pack a sprite into ``NAME.json`` and ``NAME.png``, then ``NAME-1.json`` and so on, for `load_sprite`.

    `options` are those of `pack`. All the files are written, or none. One that is there already is replaced
    only if it is an unedited part of an earlier atlas, or with `force`; one in `protect` never is.
    """
    if not isinstance(sprite, SpriteDef):
        raise InvalidValueError("expected a SpriteDef, as load_sprite gives", key=("sprite",))
    files = AtlasFiles(path)
    report = progress or (lambda share: None)
    inputs = {_identity(file) for file in protect} - {None}
    files.check_free(0, inputs, force)
    labels = [f"{frame.name} (frame {number})" for number, frame in enumerate(sprite.frames)]
    frames = dict(zip(labels, sprite.frames, strict=True))
    atlas = pack(frames, progress=lambda share: report(share * _PACKED), **options)
    atlas = Atlas(atlas.pages, dict(enumerate(atlas.regions.values())), atlas.fill)
    pages = [files.of_page(page) for page in range(len(atlas.pages))]
    for page in range(1, len(pages)):
        files.check_free(page, inputs, force)

    documents = _documents(sprite, atlas, pages)
    contents = {}
    # The first page's JSON goes last, as that is the file that programs open and watch.
    for page, (text, image) in reversed(list(enumerate(pages))):
        contents[image] = _encode_page(atlas.pages[page], page)
        contents[text] = _encode_document(documents[page], page)
        report(1 - (1 - _PACKED) * page / len(pages))
    try:
        (folder := Path(path).parent).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder: {error.strerror or error}", file=str(folder)) from error
    replace_together(contents)
    files.remove_pages_from(len(pages), inputs)
    return atlas


class AtlasFiles:
    """The files of the atlas at `path`. Their names come from that path alone, never from inside a file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._first = Path(path)
        if self._first.suffix.lower() != ".json" or "\0" in str(path):
            raise FileError("the name of an atlas must end in .json", file=os.fspath(path))
        self._name = re.compile(rf"{re.escape(self._first.stem)}(?:-([1-9][0-9]*))?\.(?:json|png)", re.I)

    def of_page(self, page: int) -> tuple[Path, Path]:
        """A page's JSON file and its image."""
        text = self._first.with_name(f"{self._first.stem}-{page}.json") if page else self._first
        return text, text.with_suffix(".png")

    def wrote(self, file: Path) -> bool:
        """Whether `file` came from an earlier run with this output, even if it was edited since."""
        named = self._name.fullmatch(file.name)
        if named is None:
            return False
        page = int(named[1] or 0)
        return any(
            _identity(own) == _identity(file) and origin_of(own, page) != "foreign"
            for own in self.of_page(page)
        )

    def check_free(self, page: int, inputs: Collection[object], force: bool) -> None:
        """Raise `FileError` unless both files of a page may be written."""
        for file in self.of_page(page):
            if not os.path.lexists(file):
                continue
            if _identity(file) in inputs:
                problem = "is one of the inputs, so it is never overwritten; choose another output name"
            elif os.path.exists(file) and not os.path.isfile(file):
                problem = "cannot write: it is not a regular file"
            elif force or (origin := origin_of(file, page)) == "ours":
                continue
            else:
                what = _NOT_OURS[origin]
                problem = f"exists and {what}; choose another output name, or replace it with --force"
            raise FileError(problem, file=os.fspath(file))

    def remove_pages_from(self, first: int, inputs: Collection[object]) -> None:
        """Delete the unedited pages that an earlier, longer atlas left."""
        for page in itertools.count(first):
            present = [file for file in self.of_page(page) if os.path.lexists(file)]
            if not present:
                return
            for file in present:
                if _identity(file) not in inputs and origin_of(file, page) == "ours":
                    with suppress(OSError):
                        file.unlink()


def _identity(file: str | os.PathLike[str]) -> object:
    """The same for every path to one file, through links or in another case; None if there is no file."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(file))


def _documents(sprite: SpriteDef, atlas: Atlas, files: list[tuple[Path, Path]]) -> list[dict[str, Any]]:
    """The documents for `atlas`, whose regions are `sprite`'s frames. Each page has a JSON and a PNG file."""
    keys = _unique(sprite.frame_names)
    documents: list[dict[str, Any]] = []
    for page, (_, image) in zip(atlas.pages, files, strict=True):
        size = {"w": page.width, "h": page.height}
        meta = {"app": "ecs-sprites", "image": image.name, "format": "RGBA8888", "size": size, "scale": "1"}
        documents.append({"frames": {}, "meta": meta})
    for number, region in atlas.regions.items():
        (width, height), (full_width, full_height) = region.size, region.source_size
        anchor_x, anchor_y = sprite.anchor_of(number)
        documents[region.page]["frames"][keys[number]] = {
            "frame": {"x": region.x, "y": region.y, "w": width, "h": height},
            "rotated": region.rotated,
            "trimmed": region.size != region.source_size,
            "spriteSourceSize": {"x": region.offset[0], "y": region.offset[1], "w": width, "h": height},
            "sourceSize": {"w": full_width, "h": full_height},
            "pivot": {"x": anchor_x / (full_width or 1), "y": anchor_y / (full_height or 1)},
        }
    first = documents[0]
    first["animations"] = {name: [keys[n] for n in action.frames] for name, action in sprite.actions.items()}
    first["meta"] = first.pop("meta")  # last, where other tools put it
    if len(documents) > 1:
        first["meta"]["related_multi_packs"] = [text.name for text, _ in files[1:]]
    first["meta"][KEY] = _beyond_the_standard(sprite, keys)
    return documents


def _beyond_the_standard(sprite: SpriteDef, keys: Sequence[str]) -> dict[str, Any]:
    """What TexturePacker's format has no place for."""
    return {
        "format": FORMAT,
        "name": sprite.name,
        "filter": sprite.filter,
        "frames": [
            {"key": key, "name": frame.name, "anchor": list(sprite.anchor_of(number))}
            | ({} if frame.duration is None else {"duration": frame.duration})
            | ({} if frame.nine_slice is None else {"nine_slice": list(frame.nine_slice)})
            for number, (key, frame) in enumerate(zip(keys, sprite.frames, strict=True))
        ],
        "actions": {name: action.options() for name, action in sprite.actions.items()},
        "action_order": list(sprite.actions),
        "untimed": [name for name, action in sprite.actions.items() if isinstance(action, UntimedAction)],
        "boxes": plain_marks(sprite.boxes),
        "points": plain_marks(sprite.points),
        "body": None if sprite.body is None else list(sprite.body),
        "machine": None if sprite.machine is None else sprite.machine.options,
        **({"sounds": dict(sprite.sounds)} if sprite.sounds else {}),
        **plain_turns(sprite.directions, sprite.turns),
    }


def _unique(names: Sequence[str]) -> list[str]:
    """The names, with a repeat of ``x`` changed to ``x~2``, ``x~3`` and so on."""
    taken = set(names)
    last: dict[str, int] = {}
    keys = []
    for name in names:
        key = name
        if name in last:
            while key in taken:
                last[name] += 1
                key = f"{name}~{last[name]}"
            taken.add(key)
        last.setdefault(name, 1)
        keys.append(key)
    return keys


def _encode_page(image: Image.Image, page: int) -> bytes:
    """A signed PNG file."""
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(_SIGNATURE, _signature(page, image.tobytes()))
    return png_bytes(image, pnginfo=chunks)


def _encode_document(document: dict[str, Any], page: int) -> bytes:
    """A signed JSON file, with a line for each frame so that changes to it are easy to read."""
    plain = json.loads(json.dumps(document, default=lambda numpy_value: numpy_value.tolist()))
    plain["meta"][_SIGNATURE] = _signature(page, _canonical(plain))
    return (_spread_out(plain, "") + "\n").encode("ascii")


def origin_of(file: Path, page: int) -> Literal["ours", "edited", "foreign"]:
    """Whether `file` is as it was written for page number `page`, has changed since, or never was."""
    try:
        if file.suffix == ".png":
            with decoding():
                image = open_image(read_bytes(file))
                found = image.info.get(_SIGNATURE)
                content = image.tobytes() if found else b""
        else:
            document = read_json(file)
            meta = document.get("meta") if isinstance(document, dict) else None
            found = meta.pop(_SIGNATURE, None) if isinstance(meta, dict) else None
            content = _canonical(document)
    except EcsSpritesError:
        return "foreign"
    if found == _signature(page, content):
        return "ours"
    return "edited" if str(found).startswith(f"{page}:") else "foreign"


def _signature(page: int, content: bytes) -> str:
    return f"{page}:{hashlib.sha256(content).hexdigest()[:32]}"


def _canonical(document: Any) -> bytes:
    return json.dumps(document, sort_keys=True).encode("ascii")


def _spread_out(value: Any, indent: str, levels: int = 2) -> str:
    if not levels or not value or not isinstance(value, dict | list):
        return json.dumps(value)
    inner = indent + "  "
    if isinstance(value, list):
        lines = [inner + json.dumps(item) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    lines = []
    for key, item in value.items():
        deeper = 3 if key == "meta" and not indent else levels - 1
        lines.append(f"{inner}{json.dumps(key)}: {_spread_out(item, inner, deeper)}")
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
