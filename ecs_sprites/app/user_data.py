"""A player's settings and saves, in the folder that their system has for such things."""

import copy
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ecs_sprites.assets.files import decode_text, parse_json, warn
from ecs_sprites.atomic import atomic_write, taking_turns
from ecs_sprites.errors import EcsSpritesError, FileError, InvalidValueError, UnknownNameError, suggest

_NAME = re.compile(
    r'(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))(?!\.)[^\x00-\x1f/\\:*?"<>|]{1,80}(?<![. ])', re.I
)
_SUFFIX = ".esw"


class UserData:
    """The settings and save slots of the game `name`. `settings` names each setting, with its default.

    They are kept in `folder`, or a folder `name` under the variable ``ECS_SPRITES_DATA``, or else the
    player's own data folder.
    """

    def __init__(
        self,
        name: str,
        settings: Mapping[str, Any] | None = None,
        *,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        _check_name(name)
        if folder is None and (root := os.environ.get("ECS_SPRITES_DATA")):
            folder = Path(root, name)
        elif folder is None:
            import platformdirs

            folder = platformdirs.user_data_path(name, appauthor=False, roaming=True)
        self._folder = Path(folder).absolute()
        self._file = self._folder / "settings.json"
        self._defaults = _as_json(dict(settings or {}))
        self._unwritten: dict[str, Any] = {}
        """What was set and is not yet in the file."""
        self._stored: dict[str, Any] | None = None
        """All that the file has, with the settings of other versions of the game; None until it is read."""
        try:
            self._stored = self._read()
        except OSError as error:
            warn(self._file, f"cannot be read: {error.strerror}; the defaults are used until it can be")

    @property
    def folder(self) -> Path:
        """Where the files are. It is made when one is first needed."""
        return self._folder

    @property
    def settings(self) -> Mapping[str, Any]:
        """A copy of each setting: the player's, or else its default."""
        if self._stored is None:
            with suppress(OSError):
                self._stored = self._read()
        return MappingProxyType(copy.deepcopy(self._over_defaults(self._stored or {}) | self._unwritten))

    def set(self, /, **settings: Any) -> None:
        """Change some settings, and write them if that changed anything. Where it cannot write, it warns."""
        settings = _as_json(settings)
        for key, value in settings.items():
            if key not in self._defaults:
                raise UnknownNameError(f"unknown setting {key!r}{suggest(key, self._defaults)}")
            if not self._fits(key, value):
                raise InvalidValueError(
                    f"expected the like of {self._defaults[key]!r}, got {value!r}", key=(key,)
                )
        self._unwritten |= settings
        try:
            self._write()
        except (OSError, FileError) as error:
            reason = error.message if isinstance(error, FileError) else f"cannot write: {error.strerror}"
            warn(self._file, f"{reason}; unless a later set succeeds, the change lasts until the game ends")

    def _write(self) -> None:
        """Merge what is unwritten with the file as it is now, which another copy of the game may share."""
        known, self._stored = self._stored or {}, self._read()
        lost = {key: value for key, value in known.items() if key not in self._stored}
        self._unwritten = lost | self._unwritten
        changes = dict(self._unwritten)
        if not changes.items() <= self._over_defaults(self._stored).items():
            with taking_turns(self._made() / ".settings.lock"):
                merged = self._read() | changes
                with atomic_write(self._file) as stream:
                    stream.write(json.dumps(merged, indent=2).encode() + b"\n")
                self._stored = merged
        self._unwritten = {k: v for k, v in self._unwritten.items() if (k, v) not in changes.items()}

    def slot(self, name: str | int) -> Path:
        """The path of a save slot, for `save` and `load`. It may not exist yet."""
        name = str(name) if isinstance(name, int) else name
        _check_name(name)
        return self._made() / (name + _SUFFIX)

    @property
    def slots(self) -> list[str]:
        """The names of the slots that hold a save, the latest first."""
        saves = [path for path in self._folder.glob(f"[!.]*{_SUFFIX}") if path.is_file()]
        return [path.stem for path in sorted(saves, key=lambda path: (-path.stat().st_mtime_ns, path))]

    def _fits(self, key: str, value: Any) -> bool:
        if key not in self._defaults:
            return False
        kinds = {type(value), type(self._defaults[key])}
        return self._defaults[key] is None or len(kinds) == 1 or kinds == {int, float}

    def _made(self) -> Path:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"cannot be made: {error.strerror}", file=str(self._folder)) from None
        return self._folder

    def _over_defaults(self, stored: dict[str, Any]) -> dict[str, Any]:
        return self._defaults | {key: value for key, value in stored.items() if self._fits(key, value)}

    def _read(self) -> dict[str, Any]:
        """A file that is damaged is set aside. One that cannot be read raises `OSError`, and stays."""
        try:
            data = self._file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return {}
        try:
            if isinstance(stored := _as_json(parse_json(decode_text(data), self._file)), dict):
                return stored
            raise FileError("does not hold settings")
        except EcsSpritesError as error:
            names = (self._file.with_suffix(f".damaged{number or ''}.json") for number in count())
            self._file.replace(next(name for name in names if not name.exists()))
            warn(self._file, f"{error.message}; it is set aside, and the defaults are used")
            return {}


def _check_name(name: Any) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InvalidValueError(f"expected a name that a file can have on every system, got {name!r}")


def _as_json(value: Any) -> Any:
    """`value` as it would be read back."""
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=lambda each: each.tolist()))
    except (AttributeError, TypeError, ValueError):
        raise InvalidValueError("settings are finite numbers, text, flags, lists and dicts") from None
