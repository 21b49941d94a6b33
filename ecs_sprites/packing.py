"""The atlas packer by itself, with no GL: whole sets of images or rectangles, or one at a time."""

from ecs_sprites.assets.packing.atlas import Atlas, Page, Region, pack
from ecs_sprites.assets.packing.bins import Bin, Place
from ecs_sprites.assets.packing.layout import Layout, pack_rects
from ecs_sprites.assets.packing.saving import save_atlas

__all__ = ["Atlas", "Bin", "Layout", "Page", "Place", "Region", "pack", "pack_rects", "save_atlas"]
