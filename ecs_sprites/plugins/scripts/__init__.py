"""Scripts: generators that wait for time, tweens, actions, conditions, scenes and answers."""

from __future__ import annotations

import numpy as np

from ecs_sprites.ecs import DESPAWNED, MATCHING, OBJECTING, Match, Phase, Plugin, Store
from ecs_sprites.plugins.scripts.runner import Script, ScriptRunner
from ecs_sprites.plugins.scripts.state import Scripts
from ecs_sprites.plugins.scripts.waits import ActivityWait, Outcome, Until, Wait


def _lose(store: Store, serials: np.ndarray) -> None:
    if (runner := store.resource(ScriptRunner)).by_target:
        runner.lose(serials)


def _match(store: Store, match: Match) -> None:
    if match.is_load:
        store.resource(Scripts).match(match)


def _object(store: Store, to_file: bool) -> str | None:
    return store.resource(Scripts).objection(to_file)


PLUGIN = Plugin(
    "scripts",
    resources=(Scripts,),
    systems={Phase.TWEENS + 50: [ScriptRunner]},
    hooks={DESPAWNED: _lose, MATCHING: _match, OBJECTING: _object},
)
