"""A saved world's actions and triggers, found by name in the running game."""

from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.ecs import Clock, EventBatch, Match, Store, Table, by_value, leaves, pick
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.animation.columns import DEADLINE, DONE, FACING, QUEUE, RATE, SLACK, SLOT, TRIGGERS
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.event_log import EventLog
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.stage.sprite import FRAME, GONE, SPRITE, Renumbering, sprites_of_later_members
from ecs_sprites.timebase import NEVER, RATE_ONE


def match_actions(store: Store, match: Match) -> None:
    """Each row goes on in the action of the same name: on the same frame, and as far through it."""
    actions = _Actions(match)
    is_same = np.array_equal(actions.tracks, np.arange(len(actions.tracks)))
    for table in match.saved.tables_with(Animator):
        actions.move_rows(table)
        if not is_same:
            actions.move_queues(table)
        if SPRITE in table.columns and not table.untouched(TRIGGERS):
            actions.move_triggers(table)
    if not is_same:
        match.states[Queues.state_key] = match.art.resource(Queues).get_state()
        if (events := match.states.get(EventLog.state_key)) is not None:
            match.states[EventLog.state_key] = [
                [actions.event(EventBatch(*x)) for x in part] for part in events
            ]
    for table, options in match.options(Animator):
        for sprite in sprites_of_later_members(match, table) if options.get("action") is not None else ():
            options["action"] = leaves(options["action"], partial(actions.option, sprite))


class _Actions:
    def __init__(self, match: Match) -> None:
        self.match, self.old, self.new = match, Tracks.of(match.saved), Tracks.of(match.art)
        self.numbers = match.saved.resource(Renumbering)
        self.tracks = np.zeros(len(self.old.names), np.int32)
        """The new number of each saved track; 0 if it is gone."""
        self.owners = np.zeros(len(self.old.names), np.int32)
        for sprite, tracks in enumerate(self.old.by_sprite):
            number = self.numbers.sprites[sprite]
            for name, track in tracks.items():
                self.owners[track] = sprite
                self.tracks[track] = 0 if number == GONE else self.new.by_sprite[number].get(name, 0)

    def track(self, old: int) -> int:
        """The new number of a track that is needed."""
        sprite = self.owners[old]
        if self.numbers.sprites[sprite] == GONE:
            self.numbers.require(self.match, np.array([sprite]))
        elif not self.tracks[old]:
            self.match.lose(
                f"the action {self.old.names[old]!r} of the sprite {self.old.library.names[sprite]!r}"
            )
        return int(self.tracks[old])

    def slots(self, track: int) -> np.ndarray:
        """For each slot of a saved track, the new one that shows its frame, or else is as far through."""
        old, new, target = self.old, self.new, self.tracks[track]
        before, after = (np.arange(t.first[n], t.last[n] + 1) for t, n in ((old, track), (new, target)))
        frames = self.numbers.frames_of(np.full(len(before), self.owners[track]), old.frame[before])
        slots = after[np.arange(len(before)) * len(after) // len(before)]
        for frame in distinct(frames[new.frame[slots] != frames]).tolist():
            showing, wanted = after[new.frame[after] == frame], frames == frame
            if len(showing):
                above = np.minimum(showing.searchsorted(slots[wanted]), len(showing) - 1)
                high, low = showing[above], showing[np.maximum(above - 1, 0)]
                slots[wanted] = np.where(abs(high - slots[wanted]) < abs(slots[wanted] - low), high, low)
        return slots

    def move_rows(self, table: Table) -> None:
        old, new, match = self.old, self.new, self.match
        before, lookup = table.read(SLOT), np.zeros(len(old.track), np.int32)
        for track in distinct(old.track[before]).tolist():
            if track and self.track(track):
                lookup[old.first[track] : old.last[track] + 1] = self.slots(track)
        slot, was_done = lookup[before], table.read(DONE)
        done = was_done & (new.loop[new.track[slot]] < 0)
        slot = np.where(done, new.last[new.track[slot]], slot)
        match.put(table, SLOT, slot)
        match.put(table, DONE, done)
        if FRAME in table.columns:  # one that was set by hand in mid-action stays, if it is still there
            frames = match.new(table, FRAME)
            facings = table.read(FACING)
            follows = (table.read(FRAME) == old.frames(before, facings)) | (frames == GONE)
            match.put(table, FRAME, np.where((before > 0) & follows, new.frames(slot, facings), frames))
        rows = ((slot > 0) & ~done & (was_done | (new.ticks[slot] != old.ticks[before]))).nonzero()[0]
        if len(rows):
            self.move_timers(table, rows, old.ticks[before[rows]], new.ticks[slot[rows]])

    def move_timers(self, table: Table, rows: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        """Keep `rows` as far through frames that lasted `before` ticks and now last `after`."""
        deadlines, slacks = table.read(DEADLINE).copy(), table.read(SLACK).copy()
        now, rate = self.match.saved.resource(Clock).now, table.read(RATE, rows)
        left = np.where(deadlines[rows] == NEVER, slacks[rows], (deadlines[rows] - now) * rate - slacks[rows])
        left = np.ceil((left / np.maximum(before, 1)).clip(0, RATE_ONE) * after).astype(np.int64)
        wait = -(-left // np.maximum(rate, 1))
        deadlines[rows] = np.where(rate > 0, now + wait, NEVER)
        slacks[rows] = np.where(rate > 0, wait * rate - left, left)
        self.match.put(table, DEADLINE, deadlines)
        self.match.put(table, SLACK, slacks)

    def move_queues(self, table: Table) -> None:
        old, new = self.match.saved.resource(Queues), self.match.art.resource(Queues)
        nodes = np.zeros(table.count, np.int32)
        for node, picked in by_value(table.read(QUEUE)):
            nodes[picked] = new.node([self.track(each) for each in old.tracks(node)])
        self.match.put(table, QUEUE, nodes)

    def move_triggers(self, table: Table) -> None:
        """A trigger lasts a step or so, and one that no transition waits for any more is dropped."""
        before, bits = table.read(TRIGGERS), np.zeros(table.count, np.uint64)
        for sprite, picked in by_value(table.read(SPRITE)):
            number = self.numbers.sprites[sprite]
            old = self.old.library.sprites[sprite].machine
            new = None if number == GONE else self.new.library.sprites[number].machine
            for bit, name in enumerate(old.triggers if old else ()):
                if new and name in new.triggers:
                    raised = before[picked] >> np.uint64(bit) & np.uint64(1)
                    bits[picked] |= raised << np.uint64(new.triggers.index(name))
        self.match.put(table, TRIGGERS, bits)

    def event(self, found: EventBatch) -> list[Any]:
        """Those of actions that are gone are dropped."""
        found = found._replace(tracks=self.tracks[found.tracks])
        return list(pick(found, found.tracks > 0))

    def option(self, sprite: int, action: Any) -> Any:
        """An action that new members start with: by its name, if its number has changed."""
        tracks = list(self.old.by_sprite[sprite].values())
        track = tracks[action] if isinstance(action, int) else self.old.by_sprite[sprite].get(action)
        if track is None or not self.track(track) or isinstance(action, str):
            return action
        is_same = self.new.lookup(action)[self.numbers.sprites[sprite]] == self.tracks[track]
        return action if is_same else self.old.names[track]
