"""The closed-form path, for rows that end an action or cross several frames in one step."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from ecs_sprites.ecs import Table
from ecs_sprites.plugins.animation.columns import DEADLINE, DONE, QUEUE, RATE, SLACK, SLOT
from ecs_sprites.plugins.animation.machines import Machines
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.records import Playhead, Span, known
from ecs_sprites.stage.sprite import FRAME
from ecs_sprites.timebase import NEVER, RATE_ONE


def catch_up(playback: Playback, table: Table, rows: np.ndarray, has_machine: bool) -> None:
    """Bring overdue `rows` up to the clock. Each round of the loop takes them through one action."""
    tracks, now, note = playback.tracks, playback.clock.now, playback.log.pending.append
    slot, rate = table.read(SLOT, rows), table.read(RATE, rows).astype(np.int64)
    whole, part = np.divmod(now - table.read(DEADLINE, rows), RATE_ONE)  # so that no product overflows
    carry, fraction = np.divmod(part * rate + table.read(SLACK, rows), RATE_ONE)
    moment = Playhead(now, tracks.end[slot] + whole * rate + carry, fraction, rate)
    track, unseen = tracks.track[slot], slot + 1
    cycles = _CycleFinder(len(rows))

    for round_number in itertools.count(1):
        last, times = tracks.last[track], cycles.times
        past = moment.at - tracks.end[last]
        reached = np.minimum(tracks.end.searchsorted(moment.at, "right"), last)
        note(Span(table, rows, unseen, reached, times, moment))
        inside = past < 0
        if np.count_nonzero(inside):
            _land(playback, table, rows[inside], reached[inside], moment.of(inside))

        ended = (~inside).nonzero()[0]
        if not len(ended):
            return
        following, forced = _following(playback, table, rows[ended], track[ended], has_machine)
        loops = (following == 0) & (tracks.loop[track[ended]] >= 0)
        if np.count_nonzero(loops):
            _loop(playback, table, rows[ended[loops]], track[ended[loops]], moment.of(ended[loops]))
            ended, following, forced = ended[~loops], following[~loops], forced[~loops]
            if not len(ended):
                return
        when = moment.when(tracks.end[last[ended]], ended)
        note(known("finished", table, rows[ended], track[ended], when, times[ended]))
        final = following == 0
        if np.count_nonzero(final):
            _finish(playback, table, rows[ended[final]], last[ended[final]])
        going = ended[~final]
        if not len(going):
            return

        rows, track = rows[going], following[~final]
        unseen, moment = tracks.first[track], moment.of(going)
        moment.at = tracks.start[unseen] + cycles.enter(
            going, track, past[going], forced[~final], round_number
        )


def _following(
    playback: Playback, table: Table, rows: np.ndarray, track: np.ndarray, has_machine: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The track after each row's (0 for none), and whether a queue or trigger was used up to choose it."""
    following, rest = playback.queues.pairs[table.read(QUEUE, rows)].T
    forced = following > 0
    if np.count_nonzero(forced):
        table.write(QUEUE)[rows] = rest
    if has_machine and not forced.all():
        free = ~forced
        machines = playback.store.resource(Machines)
        following[free], forced[free] = machines.at_end(table, rows[free], track[free])
    return following, forced


def _loop(playback: Playback, table: Table, rows: np.ndarray, track: np.ndarray, moment: Playhead) -> None:
    tracks, note = playback.tracks, playback.log.pending.append
    loop, last = tracks.loop[track], tracks.last[track]
    end = tracks.end[last]
    cycle = end - tracks.start[loop]
    laps = (moment.at - end) // cycle
    note(known("looped", table, rows, track, moment.when(end), laps + 1))
    note(Span(table, rows, loop, last, laps, moment.of(slice(None), cycle)))
    moment = moment.of(slice(None), cycle * (laps + 1))
    slot = tracks.end.searchsorted(moment.at, "right")
    note(Span(table, rows, loop, slot, 1, moment))
    _land(playback, table, rows, slot, moment)


def _land(playback: Playback, table: Table, rows: np.ndarray, slot: np.ndarray, moment: Playhead) -> None:
    tracks = playback.tracks
    table.write(SLOT)[rows] = slot
    table.write(FRAME)[rows] = playback.frames(table, rows, slot)
    playback.set_timer(table, rows, (tracks.end[slot] - moment.at) * RATE_ONE - moment.fraction, moment.rate)


def _finish(playback: Playback, table: Table, rows: np.ndarray, slot: np.ndarray) -> None:
    frame = playback.frames(table, rows, slot)
    for field, value in ((SLOT, slot), (FRAME, frame), (DEADLINE, NEVER), (SLACK, 0), (DONE, True)):
        table.assign(field, rows, value)


class _CycleFinder:
    """Finds rows that a state machine sends round a ring of actions, so that a long step skips the laps.

    This is Brent's cycle search. Parameters are fixed during a step, so a row that comes back to a track
    with no queue or trigger used in between will keep coming back. It then goes round once more, with its
    events counted `times` over.
    """

    def __init__(self, count: int) -> None:
        self.times = np.ones(count, np.int64)
        self._track = np.zeros(count, np.int32)
        self._left = np.zeros(count, np.int64)

    def enter(self, going: Any, track: np.ndarray, left: np.ndarray, forced: Any, round_number: int) -> Any:
        """Keep the rows in `going`, which enter `track` with `left` ticks to go; return what remains."""
        times, marked = self.times[going], np.where(forced, 0, self._track[going])
        then = self._left[going]
        back = track == marked
        if np.count_nonzero(back):
            period = np.where(back & (times == 1), then - left, left + 1)
            laps = np.maximum(left // period, 1)
            left = left - (laps - 1) * period
            times = np.where(back, laps, times)
        renew = back | ((times == 1) & (round_number & (round_number - 1) == 0))
        self.times, self._track, self._left = (
            times,
            np.where(renew, track, marked),
            np.where(renew, left, then),
        )
        return left
