"""Bodies that solid cells and solid entities stop."""

from ecs_sprites.ecs import SPAWNING, EntityRules, EventKind, Phase, Plugin, Section, events_section
from ecs_sprites.plugins.solids.commands import Hits, move, solid_at
from ecs_sprites.plugins.solids.component import FLOOR, RANK, SETTLED_BOX, Body, SolidBox, give_body
from ecs_sprites.plugins.solids.edges import solid_edges
from ecs_sprites.plugins.solids.grids import (
    EMPTY,
    GRID_SPEC,
    ONE_WAY,
    SOLID,
    ArrayGrids,
    CellGrid,
    CellShapes,
    SolidGrid,
    load_grids,
)
from ecs_sprites.plugins.solids.kinds import PASSES_SPEC, checked_kind, passed_kinds, unpacked
from ecs_sprites.plugins.solids.knocks import Knocks, KnockSystem, RecoverySystem, knock
from ecs_sprites.plugins.solids.rays import RayHits, raycast
from ecs_sprites.plugins.solids.shapes import ShapeGrid
from ecs_sprites.plugins.solids.solids import CARRYING, GRIDS, Solids
from ecs_sprites.plugins.solids.system import ReboundSystem, SweepSystem
from ecs_sprites.spec import ListOf
from ecs_sprites.stage.sprite import OUTLINING
from ecs_sprites.stage.transform import TWEENING


class _SolidRules(EntityRules):
    needs = (("sprite", SolidBox),)


_COLLIDED = "An event when a body runs into a solid, or a solid into it."
_EVENTS = {"collided": EventKind(_COLLIDED, named=False, fatal=True, optional=True)}
PLUGIN = Plugin(
    "solids",
    components=(Body, SolidBox),
    resources=(ArrayGrids, Knocks),
    systems={
        Phase.MOTION + 2: [KnockSystem],
        Phase.MOTION + 1: [SweepSystem],
        Phase.MOTION - 1: [ReboundSystem],
        Phase.MOTION - 2: [RecoverySystem],
    },
    hooks={
        GRIDS: lambda store: store.resource(ArrayGrids).named.values(),
        SPAWNING: give_body,
        TWEENING: lambda store: store.resource(Solids).place_new(),
        OUTLINING: solid_edges,
    },
    sections=(
        Section("grids", ListOf(GRID_SPEC, doc="Grids of solid cells, which stop bodies."), load_grids),
        events_section(_EVENTS),
    ),
    events=_EVENTS,
    rules=_SolidRules,
)
