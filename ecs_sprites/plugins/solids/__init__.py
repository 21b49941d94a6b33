"""Bodies that solid cells and solid entities stop."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import SPAWNING, EntityRules, Plugin, Section
from ecs_sprites.plugins.solids.component import Body, SolidBox, give_body
from ecs_sprites.plugins.solids.edges import solid_edges
from ecs_sprites.plugins.solids.grids import GRID_SPEC, ArrayGrids, load_grids
from ecs_sprites.plugins.solids.knocks import Knocks, KnockSystem, RecoverySystem
from ecs_sprites.plugins.solids.solids import GRIDS
from ecs_sprites.plugins.solids.system import ReboundSystem, SweepSystem
from ecs_sprites.plugins.sprite.drawing import OUTLINING
from ecs_sprites.spec import ListOf


class _SolidRules(EntityRules):
    needs = (("sprite", SolidBox),)


PLUGIN = Plugin(
    "solids",
    components=(Body, SolidBox),
    resources=(ArrayGrids, Knocks),
    systems=(KnockSystem, SweepSystem, ReboundSystem, RecoverySystem),
    hooks={
        GRIDS: lambda store: store.resource(ArrayGrids).named.values(),
        SPAWNING: give_body,
        OUTLINING: solid_edges,
    },
    sections=(
        Section("grids", ListOf(GRID_SPEC, doc="Grids of solid cells, which stop bodies."), load_grids),
    ),
    rules=_SolidRules,
)
