"""``.sprite`` text: a name, then for each action a bracketed header and one image path a line."""

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.decoding import read_image
from ecs_sprites.assets.files import in_file
from ecs_sprites.assets.formats.sheets import Sheets
from ecs_sprites.assets.paths import Location, resolve
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError, under_key

_MODES = {"loop": "loop", "noloop": "once"}
_Line = tuple[int, str]


def read(text: str, file: Location) -> SpriteDef:
    """Read the actions and their images. An image that is listed twice is one frame."""
    stripped = (line.partition("//")[0].strip() for line in text.split("\n"))
    lines = [(number, line) for number, line in enumerate(stripped, 1) if line]
    starts = [place for place, (_, line) in enumerate(lines) if line == "["]
    if not starts:
        raise FileError("has no actions; each begins with [ on a line of its own")
    if starts[0] != 1:
        message = "expected the sprite's name, then [ on a line of its own"
        raise FileError(message, line=lines[min(starts[0], 1)][0])
    sheets, numbers, actions = Sheets(file), dict[Location, int](), dict[str, Action]()
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        name, fps, mode = _header(lines[start:end])
        if name in actions:
            raise FileError(f"there are two actions called {name}", line=lines[start + 1][0])
        listed = []
        for number, written in lines[start + 5 : end]:
            with in_file(file, number), under_key(name):
                image = resolve(file.parent, written)
                if image not in numbers:
                    numbers[image] = len(numbers)
                    sheets.add(whole_frame(image.stem, read_image(image)))
                listed.append(numbers[image])
        with in_file(file, lines[start + (2 if listed else 1)][0]), under_key(name):
            actions[name] = Action(listed, fps=fps, mode=mode)
    return SpriteDef(tuple(sheets.frames), actions, name=lines[0][1])


def _header(lines: list[_Line]) -> tuple[str, float, str]:
    if len(lines) < 5 or lines[4][1] != "]":
        message = "expected three lines between [ and ]: a name, frames a second, and loop or noloop"
        raise FileError(message, line=lines[0][0])
    (_, name), (fps_line, fps), (mode_line, mode) = lines[1:4]
    if mode.lower() not in _MODES:
        raise FileError(f"expected loop or noloop, got {mode!r}", key=(name,), line=mode_line)
    try:
        return name, float(fps), _MODES[mode.lower()]
    except ValueError:
        message = f"expected frames a second, such as 12 or 7.5, got {fps!r}"
        raise FileError(message, key=(name,), line=fps_line) from None
