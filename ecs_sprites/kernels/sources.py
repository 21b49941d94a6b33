"""What the kernels are built from, and whether the build is up to date. The build script reads this too."""

import os
import zlib

STAMP = "built.txt"
"""The build leaves `stamp` of its sources in this file."""
HEADERS = (".pxd", ".pxi", ".h")


def read(folder: str) -> dict[str, bytes]:
    """The text of each kernel and header, by file name. A .py file is a kernel if it imports cython."""
    texts = {}
    for name in sorted(os.listdir(folder)):
        if name.endswith((".py", ".pyx", *HEADERS)) and not name.startswith("."):
            with open(os.path.join(folder, name), "rb") as file:
                text = b"\n" + file.read()
            if not name.endswith(".py") or b"\nimport cython" in text or b"\nfrom cython" in text:
                texts[name] = text
    return texts


def mode() -> str:
    """The kind of build that is asked for."""
    return os.environ.get("ECS_SPRITES_BUILD") or "fast"


def stamp(texts: dict[str, bytes]) -> str:
    """The kind of build, so that a slow one is never run by mistake, and each source's checksum."""
    return f"{mode()}\n" + "".join(f"{name} {zlib.crc32(text):08x}\n" for name, text in texts.items())


def check_built(folder: str) -> None:
    """Raise ImportError unless each kernel in `folder` was compiled, and from the text that it has now."""
    if not os.path.isfile(os.path.join(folder, "sources.py")):
        return  # a frozen program has the binaries alone
    texts, present = read(folder), set(os.listdir(folder))
    suffix = ".pyd" if os.name == "nt" else ".abi3.so"
    binaries = {name.partition(".")[0] + suffix for name in texts if not name.endswith(HEADERS)}
    if STAMP in present:
        with open(os.path.join(folder, STAMP), encoding="utf-8") as file:
            if file.read() == stamp(texts) and binaries <= present:
                return
    raise ImportError(
        f"The kernels of ecs_sprites are {'out of date' if STAMP in present else 'not built'} "
        f"(as a {mode()} build). "
        f"In {os.path.dirname(os.path.dirname(folder))}, run `pip install -e .`, "
        "or with Cython installed, `python tools/build_kernels.py`."
    )
