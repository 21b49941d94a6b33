"""Animated GIF, WebP and APNG files of a world as it runs."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, BinaryIO

from ecs_sprites.errors import FileError, InvalidValueError
from ecs_sprites.limiting import limits
from ecs_sprites.render.pictures import OPTIONS
from ecs_sprites.spec import Keys, Number

if TYPE_CHECKING:
    from PIL import Image

_FORMATS = {".gif": "GIF", ".webp": "WEBP", ".png": "PNG", ".apng": "PNG"}
_TIMING = Keys({"duration": Number(above=0, high=86_400), "fps": Number(above=0, high=1000)})
_SHORTEST_MS = {"GIF": 20, "WEBP": 11, "PNG": 11}
"""Browsers show a frame of 10 ms or less for 100 ms."""


def record(
    world: Any,
    path: str | os.PathLike[str],
    duration: float,
    fps: float = 30,
    backend: str = "auto",
    scale: int = 1,
) -> int:
    """Run `world` for `duration` seconds in fixed steps, and write it as a GIF, WebP or APNG that loops.

    Each frame is enlarged `scale` times. The frames' times add up to `duration`; where a format cannot show
    `fps` frames a second, it gets fewer. Returns the number of frames that were drawn.
    """
    from PIL import Image, features

    from ecs_sprites.atomic import atomic_write
    from ecs_sprites.progress import progress_bar

    _TIMING.check({"duration": duration, "fps": fps})
    OPTIONS.check({"backend": backend, "scale": scale})
    kind = _FORMATS.get(os.path.splitext(path)[1].lower())
    if kind is None:
        raise InvalidValueError(f"a recording's name ends in {', '.join(_FORMATS)}", file=os.fspath(path))
    if kind == "WEBP" and not features.check("webp"):
        raise FileError("this Pillow was built without WebP", file=os.fspath(path))
    fps = min(fps, 1000 / _SHORTEST_MS[kind])
    count = max(min(round(duration * fps), int(duration * 1000 / _SHORTEST_MS[kind])), 1)
    size = (world.size[0] * scale, world.size[1] * scale)
    limits.check("total_pixels", count * size[0] * size[1], "pixels in a recording")
    # Rounding each frame's end, and not its length, keeps the errors from adding up.
    unit = 10 if kind == "GIF" else 1
    ends = [int(frame * duration / count * 1000 / unit + 0.5) * unit for frame in range(count + 1)]
    delays = [max(end - start, _SHORTEST_MS[kind]) for start, end in pairwise(ends)]
    with atomic_write(path) as stream, progress_bar("recording", count + 1) as progress:
        frames = []
        for image in _frames(world, duration, count, backend):
            image = _for_gif(image) if kind == "GIF" else image
            frames.append(image.resize(size, Image.Resampling.NEAREST) if scale > 1 else image)
            progress.update()
        options: dict[str, Any] = {"lossless": True, "method": 1, "quality": 30} if kind == "WEBP" else {}
        if kind == "GIF" and world.background[3] < 255:
            options = {"disposal": 2}
        try:
            frames[0].save(
                stream, kind, save_all=True, append_images=frames[1:], duration=delays, loop=0, **options
            )
        except (ValueError, RuntimeError, struct.error) as error:
            raise FileError(
                f"cannot write this recording as {kind}: {error}", file=os.fspath(path)
            ) from error
        if kind == "WEBP" and world.background[3] < 255:
            _declare_alpha(stream)
    return count


def _declare_alpha(stream: BinaryIO) -> None:
    """Set a WebP file's alpha flag. libwebp leaves it off if it could crop every frame to a solid part."""
    stream.seek(12)
    header = stream.read(9)
    if header.startswith(b"VP8X"):
        stream.seek(20)
        stream.write(bytes([header[8] | 0x10]))


def _frames(world: Any, duration: float, count: int, backend: str) -> Iterator[Image.Image]:
    steps = 0
    for frame in range(count + 1):
        due = int(frame * duration / count * world.step_rate + 1e-6)
        for _ in range(due - steps):
            world.step()
        steps = due
        if frame < count:
            yield world.render(backend=backend)


def _for_gif(image: Image.Image) -> Image.Image:
    """`image` with a palette: its own colours if there are few enough, and no dither to shimmer."""
    from PIL import Image

    colors = image.convert("RGB")
    few = colors.getcolors(255) is not None
    method = Image.Quantize.MEDIANCUT if few else Image.Quantize.FASTOCTREE
    indexed = colors.quantize(255, method, dither=Image.Dither.NONE)
    if image.getchannel("A").getextrema()[0] < 128:  # type: ignore[operator]
        indexed.putpalette([*(indexed.getpalette() or ()), *[0] * 768][:768])
        indexed.paste(255, mask=image.getchannel("A").point(lambda alpha: 255 * (alpha < 128)))
        indexed.info["transparency"] = 255
    return indexed
