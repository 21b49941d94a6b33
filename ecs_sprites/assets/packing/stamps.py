"""Encoding an atlas's files with a stamp, by which a later run knows them from a user's own.

A stamp holds the page's number and a digest of the content, so it also shows whether the file was edited.
"""

import hashlib
import io
import json
from pathlib import Path
from typing import Any, Literal

from PIL import Image, PngImagePlugin

from ecs_sprites.assets.decoding import decoding, open_image
from ecs_sprites.assets.files import read_bytes, read_json
from ecs_sprites.errors import EcsSpritesError

_KEY = "ecs_sprites_stamp"


def encode_page(image: Image.Image, page: int) -> bytes:
    """A stamped PNG file."""
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(_KEY, _stamp(page, image.tobytes()))
    stream = io.BytesIO()
    image.save(stream, "PNG", pnginfo=chunks)
    return stream.getvalue()


def encode_document(document: dict[str, Any], page: int) -> bytes:
    """A stamped JSON file, with a line for each frame so that changes to it are easy to read."""
    plain = json.loads(json.dumps(document, default=lambda numpy_value: numpy_value.tolist()))
    plain["meta"][_KEY] = _stamp(page, _canonical(plain))
    return (_spread_out(plain, "") + "\n").encode("ascii")


def origin_of(file: Path, page: int) -> Literal["ours", "edited", "foreign"]:
    """Whether `file` is as it was written for page number `page`, has changed since, or never was."""
    try:
        if file.suffix == ".png":
            with decoding():
                image = open_image(read_bytes(file))
                stamp = image.info.get(_KEY)
                content = image.tobytes() if stamp else b""
        else:
            document = read_json(file)
            meta = document.get("meta") if isinstance(document, dict) else None
            stamp = meta.pop(_KEY, None) if isinstance(meta, dict) else None
            content = _canonical(document)
    except EcsSpritesError:
        return "foreign"
    if stamp == _stamp(page, content):
        return "ours"
    return "edited" if str(stamp).startswith(f"{page}:") else "foreign"


def _stamp(page: int, content: bytes) -> str:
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
