"""The old home of a test for animated WebP."""

from ecs_sprites.assets.formats.animated import is_animated_webp as recognises  # noqa: F401
