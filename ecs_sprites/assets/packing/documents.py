"""The old home of `plain_marks`."""

from ecs_sprites.assets.sprite import plain_marks  # noqa: F401
