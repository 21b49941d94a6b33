"""The old home of `is_shaped`."""

from ecs_sprites.assets.fonts.layout import is_shaped  # noqa: F401
