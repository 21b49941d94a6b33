"""The content of an atlas's files: for each page, a PNG image and a document of TexturePacker hash JSON.

Each has a signature, of its page's number and its content. By that a later run knows it from a user's own
file, and sees whether it was edited.
"""

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from PIL import Image, PngImagePlugin

from ecs_sprites.assets.decoding import decoding, open_image
from ecs_sprites.assets.directions import plain_turns
from ecs_sprites.assets.files import read_bytes, read_json
from ecs_sprites.assets.formats.packed import FORMAT, KEY
from ecs_sprites.assets.naming import UntimedAction
from ecs_sprites.assets.packing.atlas import Atlas
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import EcsSpritesError

_SIGNATURE = "ecs_sprites_stamp"


def describe_pages(
    sprite: SpriteDef, atlas: Atlas, file_names: Sequence[tuple[str, str]]
) -> list[dict[str, Any]]:
    """The documents for `atlas`, whose regions are `sprite`'s frames. Each page has a JSON and a PNG name."""
    keys = _unique(sprite.frame_names)
    documents: list[dict[str, Any]] = [
        {
            "frames": {},
            "meta": {
                "app": "ecs-sprites",
                "image": image_name,
                "format": "RGBA8888",
                "size": {"w": page.width, "h": page.height},
                "scale": "1",
            },
        }
        for page, (_, image_name) in zip(atlas.pages, file_names, strict=True)
    ]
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
        first["meta"]["related_multi_packs"] = [json_name for json_name, _ in file_names[1:]]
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


def plain_marks(marks: Mapping[str, Mapping[int, Sequence[float]]]) -> dict[str, dict[str, list[float]]]:
    """Boxes or points by name and frame number, as JSON can hold them."""
    return {
        name: {str(number): list(by_frame[number]) for number in sorted(by_frame)}
        for name, by_frame in marks.items()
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


def encode_page(image: Image.Image, page: int) -> bytes:
    """A signed PNG file."""
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(_SIGNATURE, _signature(page, image.tobytes()))
    stream = io.BytesIO()
    image.save(stream, "PNG", pnginfo=chunks)
    return stream.getvalue()


def encode_document(document: dict[str, Any], page: int) -> bytes:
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
