"""Bodies that solid cells and solid entities stop."""

from __future__ import annotations

from ecs_sprites.core.feature import Feature, Section
from ecs_sprites.features.solids.component import Body, SolidBox
from ecs_sprites.features.solids.grids import GRID_SPEC, ArrayGrids, load_grids
from ecs_sprites.features.solids.solids import GRIDS
from ecs_sprites.features.solids.system import ReboundSystem, SweepSystem
from ecs_sprites.spec import ListOf

FEATURE = Feature(
    components=(Body, SolidBox),
    resources=(ArrayGrids,),
    systems=(SweepSystem, ReboundSystem),
    hooks={GRIDS: lambda store: store.resource(ArrayGrids).named.values()},
    sections=(
        Section("grids", ListOf(GRID_SPEC, doc="Grids of solid cells, which stop bodies."), load_grids),
    ),
)
