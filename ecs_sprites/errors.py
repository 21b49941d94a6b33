"""The errors and the warning that ecs_sprites raises, and helpers that word them."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

KeyPath = tuple[str | int, ...]


class EcsSpritesError(Exception):
    """Base of every error for bad input or misuse.

    It prints as ``file:line: key.path: message``, leaving out the parts that are not known.
    """

    def __init__(
        self, message: str, *, key: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.key = key
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = self.file if self.line is None or self.file is None else f"{self.file}:{self.line}"
        return ": ".join(part for part in (place, format_key(self.key), self.message) if part)


class InvalidValueError(EcsSpritesError, ValueError):
    """An argument or option has the wrong type, shape or range."""


class UnknownNameError(EcsSpritesError, LookupError):
    """No sprite, action, frame, entity, component or option has that name or number."""


class DeadEntityError(EcsSpritesError):
    """A handle or component was used after its entity or group had gone."""


class UsageError(EcsSpritesError):
    """A call that cannot be made on this object or at this moment."""


class FileError(EcsSpritesError):
    """A file is missing, damaged or unsupported, or cannot be written."""


class LimitError(EcsSpritesError):
    """The input is larger than one of `ecs_sprites.limits` allows."""


class SaveError(EcsSpritesError):
    """Something in a world cannot be copied, hashed, saved or loaded."""


class RenderError(EcsSpritesError):
    """OpenGL or a display is needed and is not there."""


class SceneError(EcsSpritesError):
    """A scene has mistakes. `errors` lists them all, and the message has one on each line."""

    def __init__(self, errors: Iterable[EcsSpritesError]) -> None:
        self.errors = list(errors)
        super().__init__("\n".join(map(str, self.errors)))
        self.args = (self.errors,)  # so that it survives the trip back from a worker process


class EcsSpritesWarning(UserWarning):
    """Something was loaded or drawn, but not quite as its file or caller asked."""


def format_key(key: KeyPath) -> str:
    """Spell ``("entities", 0, "position")`` as ``entities[0].position``."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")


def suggest(name: object, known: Iterable[str]) -> str:
    """Return ``"; did you mean x?"``, or else a short list of the known names, to end a message."""
    names = list(known)
    by_lower = {each.lower(): each for each in names}
    close = difflib.get_close_matches(str(name).lower()[:200], by_lower, n=1)
    if close:
        return f"; did you mean {by_lower[close[0]]}?"
    if not names:
        return "; there are none"
    return f"; choose from {', '.join(names[:12])}{', ...' if len(names) > 12 else ''}"


@contextmanager
def under_key(*key: str | int) -> Iterator[None]:
    """Put `key` in front of the key path of any error of ours that the block raises."""
    try:
        yield
    except EcsSpritesError as error:
        if error.file is not None:
            # Its own place is in another file, and must not be mixed with the outer key path.
            error.message, error.key, error.file, error.line = str(error), (), None, None
        error.key = (*key, *error.key)
        raise
