"""Ceilings on input size, checked before memory is allocated."""

from __future__ import annotations

from dataclasses import dataclass

from ecs_sprites.errors import LimitError


@dataclass(slots=True)
class Limits:
    """The ceilings. Assign to one to change it for this process: ``es.limits.entities = 50_000_000``."""

    image_pixels: int = 2**28
    """Pixels in one image."""
    total_pixels: int = 2**30
    """Pixels in all the frames of one sprite, and in all the sprites of one world."""
    frames: int = 250_000
    """Frames in one sprite, and frames shown by one action with all its repeats."""
    entities: int = 20_000_000
    """Entities in one world, counting every member of a group and every tile."""
    atlas_pages: int = 256
    """Pages in one atlas."""
    file_bytes: int = 2**30
    """Bytes in one file."""
    unpacked_bytes: int = 2**31
    """Bytes that a zip member, a compressed cel, a map layer or a saved world may expand to."""
    nesting: int = 64
    """Depth of nested tables, layer groups, templates and includes."""
    includes: int = 1000
    """Files that one scene or atlas may pull in."""
    recorded_steps: int = 50_000_000
    """Steps in a recording of input: over nine days of play at 60 a second."""
    load_bytes: int = 2**30
    """Memory of one load, beyond 32 times its files' size; and of a world's frames and actions."""

    def check(self, name: str, amount: int, what: str) -> None:
        """Raise `LimitError` if `amount` of `what` is more than the limit called `name`."""
        limit = getattr(self, name)
        if amount > limit:
            raise LimitError(f"{what}: {amount:,} is over the limit of {limit:,} (ecs_sprites.limits.{name})")


limits = Limits()
