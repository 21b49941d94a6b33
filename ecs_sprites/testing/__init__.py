"""Helpers for a game's own tests. They need no window, and no test framework in particular."""

from ecs_sprites.testing.golden import assert_image
from ecs_sprites.testing.timeline import Moment, Timeline, record, step_until

__all__ = ["Moment", "Timeline", "assert_image", "record", "step_until"]
