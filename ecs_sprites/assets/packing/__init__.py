"""Packing rectangles and images into atlas pages, with no GL. `ecs_sprites.packing` is the public face."""
