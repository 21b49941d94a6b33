"""What a later version of a game adds in its setup stays when an older save is loaded.

A save lists what its own setup made. So a thing that it lacks is either new, or was removed in play.
"""

from ecs_sprites.ecs import CHOOSING, DEFINING, MATCHING, Match, Plugin, Store
from ecs_sprites.plugins.patches.start import note_start


def _choose(store: Store, match: Match) -> None:
    from ecs_sprites.plugins.patches.additions import Additions  # it imports most plugins

    if match.is_load:
        match.saved.resource(Additions).choose(store, match)


def _keep(store: Store, match: Match) -> None:
    from ecs_sprites.plugins.patches.additions import keep

    if match.is_load:
        keep(store, match)


PLUGIN = Plugin("patches", hooks={DEFINING: note_start, CHOOSING: _choose, MATCHING: _keep})
