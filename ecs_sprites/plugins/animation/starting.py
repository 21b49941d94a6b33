"""The animator's columns for rows that are about to be spawned."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import FRACTION, Declared, Option, PendingSpawn, Random, Table, Varying
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.plugins.animation.columns import DEADLINE, PAUSED, QUEUE, RATE, SLACK, SLOT, SPEED
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.spec import Either, ListOf, String
from ecs_sprites.stage.sprite import FRAME, INDEX, SPRITE
from ecs_sprites.timebase import RATE_ONE

_PICK = Either((String(), INDEX))
ACTION = Option(
    "action",
    Varying(
        Either((*_PICK.options, ListOf(_PICK, least=1))),
        listed=False,
        doc="An action's name or number, or a list to play in turn; the sprite's first by default.",
    ),
)
PHASE = Declared(
    np.float64, name="phase", doc="How far into the action it starts, from 0 to 1.", within=FRACTION
)


def prepare_playback(pending: PendingSpawn, options: Mapping[str, Any]) -> None:
    """Put in `pending` the state for `action` at `phase`. Its sprite and speed must be there already."""
    playback, sprites = pending.store.resource(Playback), pending.get(SPRITE)
    rate = RATE.default
    if SPEED in pending.values or PAUSED in pending.values:
        speed, paused = (pending.values.get(field, field.default) for field in (SPEED, PAUSED))
        rate = pending.values[RATE] = np.where(paused, 0, np.rint(speed * RATE_ONE)).astype(np.int32)
    action = options.get("action")
    if sprites is None:
        if action is not None:
            raise InvalidValueError("an action needs a SpriteRef; add that first", key=("action",))
        return
    tracks = playback.tracks
    is_plain = rate is RATE.default and not (sprites.ndim or pending.static)
    if is_plain and _prepare_plainly(pending, playback, int(sprites), options):
        return
    pending.from_now = None
    if action is not None:
        with under_key("action"):
            track, queue = _sequence(pending, playback, sprites, action)
        pending.values[QUEUE] = np.asarray(queue, np.int32)
    elif "action" in options or FRAME in pending.values:
        return
    else:
        track = tracks.lookup(0)[sprites]
        if pending.static:
            pending.values[FRAME] = np.asarray(tracks.frame[tracks.first[track]])
            return

    ticks: Any = 0
    if "phase" in options:
        phase = pending.coerce(PHASE, options["phase"], SLOT.owner)
        ticks = phase_ticks(phase, tracks.length(track))
    slot, deadline, slack = playback.timers.first_state(track, ticks, rate)
    frame = np.asarray(tracks.frame.take(slot), np.int32)
    if not np.all(track):
        frame = np.where(track, frame, pending.values.get(FRAME, 0)).astype(np.int32)
    pending.values.update(
        {SLOT: slot, FRAME: frame, DEADLINE: deadline, SLACK: slack if slack.any() else SLACK.default}
    )

    def started(table: Table, rows: np.ndarray) -> None:
        if pending.onto is not None:
            table.assign(FRAME, rows, frame)
        playback.timers.note_start(table, rows[np.broadcast_to(ticks == 0, rows.shape)])

    if pending.onto is not None or np.count_nonzero(tracks.has_markers[track]):
        pending.after.append(started)


def _prepare_plainly(
    pending: PendingSpawn, playback: Playback, sprite: int, options: Mapping[str, Any]
) -> bool:
    """Rows that all start one action, in plain numbers, as numpy's calls would cost the most."""
    tracks, action = playback.tracks, options.get("action", 0)
    if (
        "phase" in options
        or pending.onto is not None
        or FRAME in pending.values
        or not (type(action) is str or "action" not in options)
    ):
        return False
    track = tracks.lookup(action).item(sprite)
    slot = tracks.first.item(track)
    ticks = tracks.ticks.item(slot)
    if not ticks or tracks.has_markers[track]:
        return not track and "action" not in options  # a sprite with no actions needs nothing
    values = pending.values
    values[SLOT], values[FRAME] = tracks.first[track, ...], tracks.frame[slot, ...]
    values[DEADLINE] = np.array(playback.clock.now + ticks)
    if pending.from_now is not None:
        pending.from_now[DEADLINE] = ticks
    return True


def phase_ticks(phase: np.ndarray, length: Any) -> Any:
    """How many ticks into an action of `length` ticks `phase` is."""
    return np.rint(phase * length).astype(np.int64)


def action_list(action: Any) -> list[Any]:
    """One action or a sequence of them, as a list that is not empty."""
    actions = list(action) if isinstance(action, list | tuple) else [action]
    if not actions:
        raise InvalidValueError("expected at least one action")
    return actions


def by_member(actions: list[Any], rows: np.ndarray, count: int) -> list[tuple[np.ndarray, list[Any]]]:
    """Batches of rows, each with its actions. An array has an action for each of `rows`, or of `count`."""
    batches: list[tuple[np.ndarray, list[Any]]] = [(np.arange(len(rows)), [])]
    for action in actions:
        if not isinstance(action, np.ndarray):
            batches = [(places, [*sequence, action]) for places, sequence in batches]
            continue
        if action.shape not in ((), rows.shape, (count,)):
            raise InvalidValueError(f"expected an action for each of {len(rows)}, got shape {action.shape}")
        each = action[rows] if action.shape == (count,) != rows.shape else np.broadcast_to(action, rows.shape)
        waiting, batches = batches, []
        for places, sequence in waiting:
            while len(places):  # there are few different ones, and sorting strings is slow
                same, one = each[places] == each[places[:1]], each.item(places[0])
                if not same[0] or not isinstance(one, str | int | np.integer):
                    raise InvalidValueError(f"expected names or numbers of actions, got {one!r}")
                batches.append((places[same], [*sequence, one]))
                places = places[~same]
    return [(rows[places], sequence) for places, sequence in batches]


def _sequence(pending: PendingSpawn, playback: Playback, sprites: np.ndarray, action: Any) -> tuple[Any, Any]:
    if not isinstance(action, Mapping):
        return playback.sequence(sprites, action_list(action))
    if action.keys() != {"choice"}:
        raise InvalidValueError("expected an action, a list to play in turn, or a list under choice")
    count = 1 if pending.count is None else pending.count
    options = [playback.sequence(sprites, action_list(each)) for each in action_list(action["choice"])]
    chosen = pending.store.resource(Random).indices(len(options), count), np.arange(count)
    track, queue = (np.stack([np.broadcast_to(o[part], count) for o in options])[chosen] for part in (0, 1))
    return (track[0], queue[0]) if pending.count is None else (track, queue)
