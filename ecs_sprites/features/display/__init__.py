"""How a world's logical pixels are shown in a window."""

from __future__ import annotations

from ecs_sprites.core.feature import MATCHING, Feature, Section
from ecs_sprites.core.store import Store
from ecs_sprites.features.display.display import DISPLAY_SPEC, Display, DisplayState
from ecs_sprites.features.display.history import HistorySystem
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Entry
from ecs_sprites.state.matching import Match


def _load(build: Builder, window: Entry) -> None:
    keys, known = {k: v for k, v in window.values.items() if k in DISPLAY_SPEC.keys}, build.declared["sprite"]
    if "cursor" in keys and keys["cursor"] not in build.store.resource(Library).ids:
        cursor = keys.pop("cursor")
        if cursor not in known:
            build.mistakes.add_unknown(window, ("cursor",), "sprite", cursor, known)
    if keys:
        with build.mistakes.noting(window):
            Display(build.store).set(**keys)


def _match_cursor(store: Store, match: Match) -> None:
    cursor = match.states.get(DisplayState.state_key, {}).get("cursor")
    if cursor is not None and cursor not in match.art.resource(Library).usable:
        match.lose(f"the sprite {cursor!r}")


FEATURE = Feature(
    resources=(DisplayState,),
    systems=(HistorySystem,),
    hooks={MATCHING: _match_cursor},
    sections=(Section("window", DISPLAY_SPEC, _load),),
)
