"""Reading little-endian binary files without running off their end."""

import struct
from typing import Any

from ecs_sprites.errors import FileError


class Cursor:
    """A place in `data`. Reading past the end is a `FileError`."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.at = 0

    @property
    def remaining(self) -> int:
        """How many bytes are unread."""
        return len(self._data) - self.at

    def take(self, count: int) -> bytes:
        """The next `count` bytes."""
        if not 0 <= count <= self.remaining:
            raise FileError("is cut short or damaged")
        self.at += count
        return self._data[self.at - count : self.at]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        """The next values, in the `struct` `layout`."""
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def since(self, start: int) -> bytes:
        """What has been read from `start` on."""
        return self._data[start : self.at]
