"""The old home of `letters_of`."""

from ecs_sprites.assets.fonts.layout import letters_of  # noqa: F401
