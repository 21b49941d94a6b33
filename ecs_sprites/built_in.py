"""The plugins that every world has."""

import math

from ecs_sprites.ecs import Phase
from ecs_sprites.ecs.catalog import Plugins
from ecs_sprites.ecs.events.reports import Reports
from ecs_sprites.ecs.events.system import HOOKS, EventSystem
from ecs_sprites.ecs.plugin import DEFINING, MATCHING, RESUMING, Plugin
from ecs_sprites.ecs.resource import Clock, Random
from ecs_sprites.ecs.schedule import TimeCheck
from ecs_sprites.ecs.templates import Templates, define_templates, match_templates
from ecs_sprites.ecs.world import Backdrop
from ecs_sprites.plugins import NAMES, animation, motion, patches
from ecs_sprites.plugins.index import INDEX
from ecs_sprites.stage import sprite, transform
from ecs_sprites.state.invariants import check_invariants

_CORE = Plugin(
    "ecs",
    resources=(Clock, Backdrop, Random, Templates, Reports),
    systems={math.inf: [TimeCheck], Phase.EVENTS: [EventSystem]},
    hooks={DEFINING: define_templates, MATCHING: match_templates, RESUMING: check_invariants, **HOOKS},
)
_ALWAYS = (transform, sprite, animation, motion, patches)
PLUGINS = Plugins(NAMES, INDEX, (_CORE, *(module.PLUGIN for module in _ALWAYS)))
