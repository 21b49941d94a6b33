"""How components reach the systems that put new rows to work."""

from __future__ import annotations

from collections.abc import Callable

from ecs_sprites.storage.resource import Resource


class Starters(Resource):
    """Calls that take a table, row numbers and what was drafted for them. Each system fills in its own."""

    children: Callable[..., None]
    tweens: Callable[..., None]
    emitter: Callable[..., None]
    place_all: Callable[[], None]
    """Brings every child up to date, so that what starts from one starts in the right place."""
