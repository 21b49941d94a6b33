"""What a game's files need in order to work in a page.

A picture or a sound that the runtime has no decoder for is rewritten, without loss, in a format that it has.
It keeps its name, since its format is known by its content.
"""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageSequence

from ecs_sprites.assets.decoding import decode_image, decoding, open_image
from ecs_sprites.assets.fonts.layout import is_shaped
from ecs_sprites.assets.fonts.sfnt import Sfnt
from ecs_sprites.assets.formats.animated import is_animated_webp
from ecs_sprites.assets.images import png_bytes
from ecs_sprites.assets.sound import Sound
from ecs_sprites.errors import EcsSpritesError
from ecs_sprites.shipping.privacy import text_of


def for_the_page(data: bytes, path: Path) -> bytes:
    """What to ship for the file at `path`. One that the desktop cannot read either stays as it is."""
    with suppress(EcsSpritesError, zipfile.BadZipFile):
        if is_animated_webp(data):
            return _as_apng(data)
        if data.startswith((b"\xff\xd8\xff", b"II*\0", b"MM\0*")) or data[8:15] == b"WEBPVP8":
            return png_bytes(Image.fromarray(decode_image(data, path)))
        if _is_rare_sound(data):
            return _as_flac(Sound(data))
        if data.startswith(b"PK\3\4"):
            return _converted_zip(data, path)
    return data


def needs_shaping(data: bytes) -> bool:
    """Whether a file has letters that join or run from right to left, as text or in a font."""
    if is_shaped("".join(filter(str.isalpha, Sfnt(data).numbers))):  # only a font has any
        return True
    if data.startswith(b"PK\3\4"):
        with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as archive:
            return any(
                needs_shaping(each) for each in map(archive.read, archive.infolist()) if each[:2] != b"PK"
            )
    return is_shaped(re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text_of(data)))


def _is_rare_sound(data: bytes) -> bool:
    """Opus or FLAC in an OGG, AIFF, or a WAV of neither integers nor floats."""
    if data[8:12] == b"WAVE":
        at = data.find(b"fmt ") + 8
        return data[at : at + 2] not in (b"\1\0", b"\3\0", b"\xfe\xff")
    return data[8:11] == b"AIF" or (data.startswith(b"OggS") and b"\1vorbis" not in data[:100])


def _as_apng(data: bytes) -> bytes:
    with decoding():
        image, file = open_image(data), io.BytesIO()
        frames = [frame.convert("RGBA") for frame in ImageSequence.Iterator(image)]
    options = {"duration": [frame.info["duration"] for frame in frames], "loop": image.info.get("loop", 0)}
    frames[0].save(file, "PNG", save_all=True, append_images=frames[1:], **options)
    return file.getvalue()


def _as_flac(sound: Sound) -> bytes:
    import soundfile

    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", sound.rate, 2, "PCM_16", format="FLAC") as stream:
        for block in sound.blocks():
            stream.write(block.copy())
    return file.getvalue()


def _converted_zip(data: bytes, path: Path) -> bytes:
    file, changed = io.BytesIO(), False
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.infolist():
            if member.flag_bits & 1:  # encrypted
                return data
            before = old.read(member)
            after = before if before.startswith(b"PK") else for_the_page(before, path / member.filename)
            changed |= after is not before
            new.writestr(member, after)
    return file.getvalue() if changed else data
