"""How a world's logical pixels are shown in a window."""

from ecs_sprites.ecs import MATCHING, Builder, Entry, Match, Phase, Plugin, Section, Store
from ecs_sprites.stage.display.display import DISPLAY_SPEC, SPRITE_KEYS, Display, DisplayState, Screen
from ecs_sprites.stage.display.history import BLENDED, History
from ecs_sprites.stage.sprite import Library


def _load(build: Builder, window: Entry) -> None:
    keys, known = {k: v for k, v in window.values.items() if k in DISPLAY_SPEC.keys}, build.declared["sprite"]
    for key in SPRITE_KEYS:
        if key in keys and keys[key] not in build.store.resource(Library).ids:
            sprite = keys.pop(key)
            if sprite not in known:
                build.mistakes.add_unknown(window, (key,), "sprite", sprite, known)
    if keys:
        with build.mistakes.noting(window):
            Display(build.store).set(**keys)


def _match_sprites(store: Store, match: Match) -> None:
    for sprite in map(match.states.get(DisplayState.state_key, {}).get, SPRITE_KEYS):
        if sprite is not None and sprite not in match.art.resource(Library).usable:
            match.lose(f"the sprite {sprite!r}")


PLUGIN = Plugin(
    "display",
    resources=(DisplayState,),
    systems={Phase.BEGIN: [History]},
    hooks={MATCHING: _match_sprites},
    sections=(Section("window", DISPLAY_SPEC, _load),),
)
