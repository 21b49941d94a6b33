"""The old home of these."""

from ecs_sprites.assets.fonts.font import baked, has_file, is_baked  # noqa: F401
