"""Making time pass: only the rows whose deadline has come are touched."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.core.table import Table
from ecs_sprites.features.animation.catch_up import catch_up
from ecs_sprites.features.animation.columns import DEADLINE, QUEUE, RATE, SLACK, SLOT
from ecs_sprites.features.animation.playback import Playback, timer
from ecs_sprites.features.animation.records import FrameChange
from ecs_sprites.features.animation.tracks import Tracks
from ecs_sprites.features.sprite.component import FRAME
from ecs_sprites.timebase import RATE_ONE

BLOCK = 65536
"""Rows at a time, so that the temporaries stay in the processor's cache."""


def advance(playback: Playback, table: Table, has_machine: bool) -> None:
    """Bring every row of `table` up to the clock."""
    now = playback.clock.now
    mostly_idle = table.static or table.uniform(DEADLINE) is not None
    if mostly_idle and table.derive("earliest deadline", (DEADLINE,), _earliest) > now:
        return
    tracks, deadline = playback.tracks, table.read(DEADLINE)
    may_change = has_machine or not table.untouched(QUEUE)
    behind = []
    for start in range(0, table.count, BLOCK):
        rows = (deadline[start : start + BLOCK] <= now).nonzero()[0]
        if not len(rows):
            continue
        if start:
            rows += start
        left = table.write(SLOT).take(rows)
        if may_change or tracks.any_finite:
            leaving = _leaving(tracks, table, rows, left, has_machine)
            if leaving is not None:
                behind.append(rows[leaving])
                rows, left = rows[~leaving], left[~leaving]
        until = _next_slot(playback, tracks, table, rows, left)
        still_due = (until <= now).nonzero()[0]
        if len(still_due):
            behind.append(rows.take(still_due))
    if behind:
        catch_up(playback, table, np.concatenate(behind), has_machine)


def _leaving(tracks: Tracks, table: Table, rows: np.ndarray, slots: np.ndarray, has_machine: bool) -> Any:
    """A mask of the rows that may be done with their track, or None if there are none."""
    if has_machine:
        mask = tracks.is_last.take(slots)
    else:
        mask = tracks.finishes.take(slots)
        if not table.untouched(QUEUE):
            mask |= tracks.is_last.take(slots) & (table.read(QUEUE, rows) > 0)
    return mask if mask.any() else None


def _next_slot(
    playback: Playback, tracks: Tracks, table: Table, rows: np.ndarray, left: np.ndarray
) -> np.ndarray:
    """Move `rows` on from slot `left` by one slot, and return their new deadlines."""
    deadline = table.write(DEADLINE)
    began = deadline.take(rows)
    left = left.astype(np.intp)
    until = tracks.next_ticks.take(left)
    if table.untouched(RATE):  # at speed 1 the slack carries over as it is
        until += began
    else:
        until, slack = timer(began, until * RATE_ONE - table.read(SLACK, rows), table.read(RATE, rows))
        table.write(SLACK)[rows] = slack
    deadline[rows] = until
    table.write(SLOT)[rows] = tracks.next.take(left)
    table.write(FRAME)[rows] = tracks.next_frame.take(left)
    playback.log.pending.append(FrameChange(table, rows, left, began))
    return until


def _earliest(table: Table) -> int:
    shared = table.uniform(DEADLINE)
    return int(table.read(DEADLINE).min() if shared is None else shared)
