"""Image files and Pillow's images, as pixels. Importing it loads Pillow and its codecs."""

import io
import re
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import (
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    ImageFile,
    JpegImagePlugin,
    PngImagePlugin,
    TgaImagePlugin,
)

from ecs_sprites.assets.budget import afford, shared, spend
from ecs_sprites.assets.files import in_file, read_bytes, warn
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.images import check_size, from_array
from ecs_sprites.assets.paths import Place
from ecs_sprites.errors import EcsSpritesError, FileError, LimitError
from ecs_sprites.limiting import limits

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# Opened by class, because Image.open has a pixel limit of its own that is lower than ours.
_BY_SIGNATURE: dict[bytes, type[ImageFile.ImageFile]] = {
    PNG_SIGNATURE: PngImagePlugin.PngImageFile,
    b"GIF8": GifImagePlugin.GifImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
    b"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
}
_OTHER_SIGNATURES = (b"RIFF", b"II*\0", b"MM\0*", b"qoif", b"DDS ")
_BAND_PIXELS = 2**24
_EXIF_ORIENTATION = 0x0112


def looks_like_image(data: bytes) -> bool:
    """Whether `data` starts as an image file does. TGA and PCX have no such mark."""
    if data.startswith(b"BM"):
        return b"\0" in data[2:18] and data[15:18] == bytes(3)
    if data.startswith(b"GIF8"):
        return data[4:6] in (b"7a", b"9a")
    return data.startswith((*_BY_SIGNATURE, *_OTHER_SIGNATURES))


@contextmanager
def decoding() -> Iterator[None]:
    """Turn whatever Pillow raises for a bad file into an error of ours."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            warnings.filterwarnings("ignore", module=r"PIL\.")
            yield
    except EcsSpritesError:
        raise
    except MemoryError:
        raise FileError("there is not enough memory to decode the image") from None
    except Image.DecompressionBombError as error:
        if pixels := re.search(r"\d+", str(error)):
            limits.check("image_pixels", int(pixels[0]), "pixels in the image")
        raise LimitError("is over Pillow's limit for its format (PIL.Image.MAX_IMAGE_PIXELS)") from None
    except Image.UnidentifiedImageError:
        raise FileError("is damaged, or not an image of a supported format") from None
    except Exception as error:  # Pillow's decoders raise a dozen kinds
        raise FileError(f"is a damaged or unsupported image: {error}") from None


def open_image(data: bytes, name: str = "") -> ImageFile.ImageFile:
    """Open an image file and check its size, without decoding it. Call it inside `decoding`."""
    if not data:
        raise FileError("is empty")
    if data[8:16] == b"WEBPVP8X":  # libwebp allocates the canvas on opening
        check_size(int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1)
    opener = next((opener for mark, opener in _BY_SIGNATURE.items() if data.startswith(mark)), None)
    if opener is None and name.lower().endswith(".tga") and not looks_like_image(data):
        opener = TgaImagePlugin.TgaImageFile
    stream = io.BytesIO(data)
    image = opener(stream) if opener else Image.open(stream, formats=("WEBP", "TIFF", "QOI", "DDS", "PCX"))
    check_size(*image.size)
    return image


def read_image(file: Place) -> np.ndarray:
    """The pixels of an image file; of an animation, the first picture."""
    return decode_image(read_bytes(file), file)


def decode_image(data: bytes, file: Place) -> np.ndarray:
    """The upright pixels of `file`, whose content is `data`. The sprites of one load share them."""
    return shared((str(file), len(data), hash(data)), lambda: decode_passing(data, file, spend))


def decode_passing(data: bytes, file: Place, pay: Callable[[int, str], None] = afford) -> np.ndarray:
    """As `decode_image`, for pixels that are not kept."""
    with in_file(file), naming_foreign(data, file):
        if data[8:16] == b"\0\0\0\4CgBI":
            raise FileError("is a PNG optimised for iOS (CgBI), which is not supported")
        with decoding():
            image = open_image(data, str(file))
            pay(4 * image.width * image.height, "the image")
            pixels = _png_pixels(image, data) if image.format == "PNG" else _converted(image)
            if image.format == "BMP":
                pixels = _with_bmp_alpha(pixels, data)
            elif image.format == "TGA" and data[17] & 15 == 0 and not pixels[..., 3].any():
                pixels = _with_alpha(pixels, 255)  # the header says that the spare bits are not alpha
            pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            pixels = _upright(pixels, _orientation(image))
        if pages > 1:
            warn(file, f"only the first of its {pages} TIFF pages is read")
        return pixels


def pillow_pixels(image: Image.Image) -> np.ndarray:
    """A copy of the upright pixels of `image`."""
    check_size(*image.size)
    with decoding():
        return _upright(_converted(image), _orientation(image))


def unpremultiplied(pixels: np.ndarray) -> np.ndarray:
    """Straight alpha from colours that were stored multiplied by it."""
    spend(pixels.size, "the image with straight alpha")
    height, width = pixels.shape[:2]
    return np.asarray(Image.frombytes("RGBa", (width, height), pixels.tobytes()).convert("RGBA"))


def png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The type and content of each chunk of a PNG file."""
    at = len(PNG_SIGNATURE)
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"IEND":
            return
        if at + 8 + length > len(data):
            raise FileError("is cut short")
        yield kind, data[at + 8 : at + 8 + length]
        at += length + 12


def _converted(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I;16") or (image.mode == "I" and np.asarray(image).max(initial=0) > 255):
        grey = np.asarray(image).clip(0, 65535).astype(np.uint16)  # Pillow would clip these at 255
        pixels = from_array(grey)
        pixels[grey == image.info.get("transparency", -1), 3] = 0
        return pixels
    if image.mode == "La":
        image = image.convert("LA")
    (width, height), rows = image.size, _BAND_PIXELS // max(image.width, 1) or 1
    if height <= rows:
        return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))
    pixels = np.empty((height, width, 4), np.uint8)  # in bands, as converting makes three copies
    for top in range(0, height, rows):
        pixels[top : top + rows] = image.crop((0, top, width, min(top + rows, height))).convert("RGBA")
    pixels.flags.writeable = False
    return pixels


def _png_pixels(image: ImageFile.ImageFile, data: bytes) -> np.ndarray:
    depth, color_type = data[24:26]
    if "transparency" not in image.info or (color_type, depth) not in ((0, 1), (0, 2), (0, 4), (2, 16)):
        return _converted(image)
    # Pillow compares the transparent colour with samples that it has already brought to 8 bits.
    key = np.frombuffer(next(body for kind, body in png_chunks(data) if kind == b"tRNS"), ">u2")
    del image.info["transparency"]
    pixels = _converted(image)
    if color_type == 0:
        clear = pixels[..., 0] == (int(key[0]) & (2**depth - 1)) * 255 // (2**depth - 1)
    else:
        low_bytes = open_image(data)
        low_bytes.tile = [tile._replace(args="RGB;16L") for tile in low_bytes.tile]
        clear = (pixels[..., :3].astype(np.uint16) << 8 | np.asarray(low_bytes) == key[:3]).all(axis=2)
    return _with_alpha(pixels, np.where(clear, 0, 255))


def _with_bmp_alpha(pixels: np.ndarray, data: bytes) -> np.ndarray:
    """The fourth byte of a 32-bit BMP is alpha unless it is 0 everywhere, as browsers have it."""
    start, header, _, signed_height, _, bits, compression = struct.unpack_from("<IIiiHHI", data.ljust(34), 10)
    if header < 40 or bits != 32:
        return pixels
    if compression == 0:
        stored = np.frombuffer(data, np.uint8, pixels.size, start).reshape(pixels.shape)
        pixels = _with_alpha(pixels, stored[:: -1 if signed_height > 0 else 1, :, 3])
    return pixels if pixels[..., 3].any() or (compression and not pixels.any()) else _with_alpha(pixels, 255)


def _with_alpha(pixels: np.ndarray, alpha: Any) -> np.ndarray:
    result = pixels.copy()
    result[..., 3] = alpha
    return result


def _orientation(image: Image.Image) -> Any:
    try:
        return image.getexif().get(_EXIF_ORIENTATION) if "exif" in image.info else None
    except (SyntaxError, ValueError, OSError, struct.error):  # viewers ignore damaged EXIF data too
        return None


def _upright(pixels: np.ndarray, orientation: Any) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
