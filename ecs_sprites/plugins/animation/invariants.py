"""What must hold of the animator's state."""

from collections.abc import Iterator

import numpy as np

from ecs_sprites.ecs import Store, all_below, coerce, saved_name
from ecs_sprites.plugins.animation.columns import DEADLINE, DONE, FACING, QUEUE, RATE, SLACK, SLOT, SPEED
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.event_log import KINDS, EventLog
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.timebase import MAX_SPEED, MAX_TICKS, NEVER, RATE_ONE


def animation_faults(store: Store) -> Iterator[str]:
    """Describe each thing that is wrong."""
    tracks, log = Tracks.of(store), store.resource(EventLog)
    first, rest = store.resource(Queues).pairs.T
    if first[0] or rest[0] or not all_below(first[1:] - 1, len(tracks.names) - 1):
        yield "a queue holds an unknown action"
    if not ((rest[1:] >= 0) & (rest[1:] < np.arange(1, len(rest)))).all():
        yield "a queue never ends"
    for found in log.find(log.pending + log.last):
        whole = all(each.dtype.kind == "i" and each.shape == (len(found.uids),) for each in found[2:])
        named = found.kind in KINDS and isinstance(found.name, str | None)
        if not named or not whole or not all_below(found.tracks, len(tracks.names)):
            yield "an event is malformed"
    for table in store.tables_with(Animator):
        coerce(SPEED, table.read(SPEED), None, table.count)
        slot, rate, deadline = table.read(SLOT), table.read(RATE), table.read(DEADLINE)
        limits = {
            SLOT: len(tracks.track),
            QUEUE: len(rest),
            RATE: MAX_SPEED * RATE_ONE + 1,
            FACING: len(FACING.choices),
            SLACK: MAX_TICKS,
        }
        yield from (
            f"{saved_name(field)} is out of range"
            for field, end in limits.items()
            if not all_below(table.read(field), end)
        )
        running = (slot > 0) & (rate > 0) & ~table.read(DONE)
        if (running != (deadline != NEVER)).any() or (deadline < 0).any():
            yield "a frame timer disagrees with its animator"
