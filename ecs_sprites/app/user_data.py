"""A player's settings and saves, in the folder that their system has for such things."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ecs_sprites.assets.files import read_json, warn
from ecs_sprites.atomic import atomic_write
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
        self._stored = self._read()

    @property
    def folder(self) -> Path:
        """Where the files are. It is made when one is first needed."""
        return self._folder

    @property
    def settings(self) -> Mapping[str, Any]:
        """A copy of each setting: the player's, or else its default."""
        own = {key: value for key, value in self._stored.items() if self._fits(key, value)}
        return MappingProxyType(copy.deepcopy({**self._defaults, **own}))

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
        if {**self.settings, **settings} != self.settings:
            self._stored.update(settings)
            try:
                with atomic_write(self._made() / self._file.name) as stream:
                    stream.write(json.dumps(self._stored, indent=2).encode() + b"\n")
            except FileError as error:
                warn(self._file, f"{error.message}; the settings last only until the game ends")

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

    def _read(self) -> dict[str, Any]:
        """All that the file has, so that the settings of another version of the game are kept."""
        if not os.path.isfile(self._file):
            return {}
        try:
            stored = _as_json(read_json(self._file))
            if isinstance(stored, dict):
                return stored
            raise FileError("does not hold settings")
        except EcsSpritesError as error:
            with suppress(OSError):
                self._file.replace(self._file.with_suffix(".damaged.json"))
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
