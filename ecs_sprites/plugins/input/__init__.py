"""Keys, pads, the pointer and typed text as state, and recordings of them. No window is involved."""

from ecs_sprites.ecs import MATCHING, STEPPING, Builder, Entry, Match, Phase, Plugin, Section, Store
from ecs_sprites.plugins.input.controls import Input
from ecs_sprites.plugins.input.names import ACTION, ANY_PAD, KEY, KEYS, PAD_CONTROLS, PAD_NUMBERS
from ecs_sprites.plugins.input.recording import InputRecording, input_of, record_input, replay_input
from ecs_sprites.plugins.input.state import INPUT_SPEC, InputState, InputSystem


def _load(build: Builder, entry: Entry) -> None:
    for action, keys in entry.values.items():
        with build.mistakes.noting(entry):
            Input(build.store).bind(action, *([keys] if isinstance(keys, str) else keys))


def _record_step(store: Store, dt: float | None, ticks: int) -> None:
    if (recording := store.resource(InputState).recording) is not None:
        recording.add_step(dt)


def _keep_bindings(store: Store, match: Match) -> None:
    """The bindings are the player's. Only an action that the running game lacks comes from the save."""
    if not match.is_load or InputState.state_key in match.kept:
        return
    own, saved = store.resource(InputState), match.states.get(InputState.state_key, {})
    theirs = {action: keys for action, keys in saved.get("rebound", {}).items() if action not in own.bindings}
    bindings = {action: own.rebound.get(action, keys) for action, keys in saved.get("bindings", {}).items()}
    chosen = {"bindings": bindings | own.bindings, "rebound": theirs | own.rebound}
    match.states[InputState.state_key] = {**saved, **chosen}


PLUGIN = Plugin(
    "input",
    resources=(InputState,),
    systems={Phase.INPUT: [InputSystem]},
    hooks={STEPPING: _record_step, MATCHING: _keep_bindings},
    sections=(Section("input", INPUT_SPEC, _load),),
)
