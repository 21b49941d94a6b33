"""Dialogue: boxes of text that types itself, with portraits and choices."""

from ecs_sprites.ecs import MATCHING, RESTORED, Builder, Entry, Match, Phase, Plugin, Section, Store
from ecs_sprites.plugins.dialogue.box import STYLE_SPEC
from ecs_sprites.plugins.dialogue.state import Dialogue, Speech


def _load(build: Builder, entry: Entry) -> None:
    broken = {name for _, name in build.broken}
    art = map(entry.values.get, ("panel", "button", "font"))
    if entry.values and not entry.lost and broken.isdisjoint(art):
        with build.mistakes.noting(entry):
            build.store.resource(Dialogue).set_style(entry.values)


def _resume(store: Store) -> None:
    if (dialogue := store.resource(Dialogue)).queue:
        dialogue.start()


def _match(store: Store, match: Match) -> None:
    """The style is the running game's, as its art is."""
    if match.is_load and (dialogue := store.resource(Dialogue)).style:
        saved = match.states.get(Dialogue.state_key) or {}
        match.states[Dialogue.state_key] = {**saved, "style": dialogue.style}


PLUGIN = Plugin(
    "dialogue",
    resources=(Dialogue,),
    systems={Phase.INPUT - 2: [Dialogue]},
    hooks={RESTORED: _resume, MATCHING: _match},
    sections=(Section("dialogue", STYLE_SPEC, _load, after_entities=True),),
)
