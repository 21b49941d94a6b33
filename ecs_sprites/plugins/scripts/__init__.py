"""Scripts: generators that wait for time, tweens, actions, conditions, scenes and answers."""

import inspect

import numpy as np

from ecs_sprites.ecs import DESPAWNED, MATCHING, OBJECTING, Phase, Plugin, Store
from ecs_sprites.errors import UsageError
from ecs_sprites.plugins.scripts.runner import Script, ScriptRunner
from ecs_sprites.plugins.scripts.state import Scripts
from ecs_sprites.plugins.scripts.waits import ActivityWait, Outcome, Until, Wait


def go_on_with(store: Store, returned: object) -> None:
    """If a scene's setup has `yield` in it, run it that far now, and the rest as a script."""
    if inspect.iscoroutine(returned):
        returned.close()
        raise UsageError(f"{returned.__name__} is async, so it would never run; write it with plain def")
    if inspect.isgenerator(returned):
        store.resource(Scripts).start(returned, (), {}, None, False)
        store.resource(ScriptRunner).begin_now()


def _lose(store: Store, uids: np.ndarray) -> None:
    if (runner := store.resource(ScriptRunner)).by_target:
        runner.lose(uids)


PLUGIN = Plugin(
    "scripts",
    resources=(Scripts,),
    systems={Phase.TWEENS + 50: [ScriptRunner]},
    hooks={
        DESPAWNED: _lose,
        MATCHING: lambda store, match: store.resource(Scripts).match(match) if match.is_load else None,
        OBJECTING: lambda store, to_file: store.resource(Scripts).objection(to_file),
    },
)
