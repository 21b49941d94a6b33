"""The errors and the warning that ecs_sprites raises, and helpers that word them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
KeyPath = tuple[str | int, ...]
# Control codes, line breaks, marks that reorder a line, and the stray bytes of file names.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class EcsSpritesError(Exception):
    """Base of every error for bad input or misuse.

    It prints as one line, ``file:line: key.path: message``, leaving out the parts that are not known.
    """

    def __init__(
        self, message: str, *, key: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = str(message)  # worker pools raise `type(error)(error)`
        self.key = key
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = self.file if self.line is None or self.file is None else f"{self.file}:{self.line}"
        return printable(": ".join(str(part) for part in (place, format_key(self.key), self.message) if part))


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

    def __init__(self, errors: Iterable[EcsSpritesError] | EcsSpritesError | str) -> None:
        if isinstance(errors, str):
            errors = map(EcsSpritesError, errors.split("\n"))
        elif isinstance(errors, EcsSpritesError):
            errors = errors.errors if isinstance(errors, SceneError) else [errors]
        self.errors: list[EcsSpritesError] = list(errors)
        super().__init__("\n".join(map(str, self.errors)))
        self.args = (self.errors,)  # so that it survives the trip back from a worker process

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


class EcsSpritesWarning(UserWarning):
    """Something was loaded or drawn, but not quite as its file or caller asked."""

    def __str__(self) -> str:
        return printable(super().__str__())


def printable(text: object) -> str:
    """`text` on one line, with the characters that a terminal would act on spelt as escapes."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def format_key(key: KeyPath) -> str:
    """Spell ``("entities", 0, "position")`` as ``entities[0].position``."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")


def suggest(name: object, known: Iterable[str]) -> str:
    """Return ``"; did you mean x?"``, or else a short list of the known names, to end a message."""
    names = list(known)
    by_lower = {each.lower(): each for each in names}
    import difflib  # only a mistake needs it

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


class _NoSuchName(UnknownNameError, KeyError):
    pass


class Named(Mapping[str, T]):
    """A read-only mapping that suggests a near name for one that it lacks."""

    def __init__(self, what: str, items: dict[str, T]) -> None:
        self._what, self._items = what, items

    def __getitem__(self, name: str) -> T:
        if not isinstance(name, str) or name not in self._items:
            raise _NoSuchName(f"unknown {self._what} {name!r}{suggest(name, self._items)}")
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)
