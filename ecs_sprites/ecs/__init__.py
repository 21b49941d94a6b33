"""The core: tables, fields, handles, resources, events and the schedule. Plugins import just these names."""

from typing import TYPE_CHECKING

from ecs_sprites.ecs.component import Component, Each, contents_of, fields_of, options_of, qualified_name
from ecs_sprites.ecs.events.event import Event, EventBatch, EventSource, pick
from ecs_sprites.ecs.events.reports import LOCATING, NONE, POSITIONS, Report, Reports, events_section
from ecs_sprites.ecs.events.system import EventSystem
from ecs_sprites.ecs.field import Field, coerce, read_only, saved_name
from ecs_sprites.ecs.fields import (
    AMOUNT,
    FRACTION,
    PAIR,
    SECONDS,
    ChoiceField,
    ColorField,
    Declared,
    NameField,
    Option,
    PairField,
    RectField,
)
from ecs_sprites.ecs.handles import (
    NOBODY,
    Handle,
    Reference,
    Row,
    Rows,
    exists,
    parts_of,
    place_of,
    reference_from,
    remove,
    row_numbers,
    rows_of,
    store_of,
    stored,
    uid_of,
)
from ecs_sprites.ecs.lookup import all_below, by_value, extended, locate, or_default, values
from ecs_sprites.ecs.pending import Parts, PendingSpawn
from ecs_sprites.ecs.plugin import (
    CAPTURING,
    CHOOSING,
    DEFINING,
    DESPAWNED,
    DESPAWNING,
    FAULTS,
    HASHING,
    LABELLING,
    MATCHING,
    OBJECTING,
    REMOVING,
    RESTORED,
    SPAWNING,
    STEPPING,
    EntityRules,
    EventKind,
    Plugin,
    Section,
)
from ecs_sprites.ecs.resource import (
    USERS,
    Clock,
    Random,
    Resource,
    Settings,
    Transaction,
    Tweenable,
    resource_behind,
    resource_fields,
    setting,
    without_defaults,
)
from ecs_sprites.ecs.schedule import FunctionSystem, Phase, System, calls_users
from ecs_sprites.ecs.setup import COMPLETE, NAMES, Name, Setup
from ecs_sprites.ecs.spawning import checked_count, gather_parts, spawn
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table, Values
from ecs_sprites.ecs.templates import Templates, merge_keys, own_component, spawn_described
from ecs_sprites.ecs.varying import Varying, leaves, leaves_of
from ecs_sprites.ecs.vector import Pair, Vector
from ecs_sprites.ecs.world import BaseWorld

if TYPE_CHECKING:
    from ecs_sprites.scene.building import Builder
    from ecs_sprites.scene.entries import Entry, Mistakes
    from ecs_sprites.state.matching import Match
else:  # sections and hooks are handed these, and need the names only for annotations
    Builder = Entry = Mistakes = Match = object
