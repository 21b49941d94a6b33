"""Stepping a world, and writing down what one entity does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ecs_sprites.ecs.events.event import Event
from ecs_sprites.ecs.events.system import EventSystem
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.entities import Entity
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.timebase import TICKS_PER_SECOND, ticks_nearest
from ecs_sprites.world import World

if TYPE_CHECKING:
    from ecs_sprites.app.director import Director


@dataclass(frozen=True)
class Moment:
    """An entity after one step. `action` and `frame` are None once it has been despawned."""

    time: float
    """World time in seconds."""
    action: str | None
    """The name of the action that shows."""
    frame: int | None
    """The place in the action's frame list."""
    events: tuple[Event, ...]
    """The entity's events in that step."""


class Timeline(list[Moment]):
    """An entity's moments: the start, then one for each step. It prints as a table of the changes."""

    @property
    def actions(self) -> list[str]:
        """The actions that showed, in turn."""
        return [action for action, _ in groupby(moment.action for moment in self) if action is not None]

    @property
    def frames(self) -> list[int]:
        """The frames that showed, in turn, each once however many steps it lasted."""
        shown = groupby((moment.action, moment.frame) for moment in self)
        return [frame for (_, frame), _ in shown if frame is not None]

    @property
    def events(self) -> list[Event]:
        """All the entity's events, in order."""
        return [event for moment in self for event in moment.events]

    def times(self, kind: str, name: str | None = None) -> list[float]:
        """The world times, in seconds to the microsecond, of the events of `kind` (and marker `name`)."""
        return [round(e.time, 6) for e in self.events if e.kind == kind and name in (None, e.name)]

    def at(self, time: float) -> Moment:
        """The last moment at or before world time `time`, in seconds."""
        earlier = [moment for moment in self if moment.time <= time + 1e-7]
        if not earlier:
            raise InvalidValueError(f"the timeline has not begun at {time} s")
        return earlier[-1]

    def __repr__(self) -> str:
        width = max(len("action"), *(len(moment.action or "") for moment in self), 0)
        lines = [f"{'time':>8}  {'action':<{width}}  frame  events"]
        shown = None
        for moment in self:
            if moment.events or (moment.action, moment.frame) != shown:
                shown = moment.action, moment.frame
                frame = "-" if moment.frame is None else moment.frame
                events = ", ".join(map(_describe, moment.events))
                lines.append(
                    f"{moment.time:8.3f}  {moment.action or '-':<{width}}  {frame:>5}  {events}".rstrip()
                )
        return "\n".join(lines)


def record(
    world: World | Director, entity: Entity | str, seconds: float, dt: float | None = None
) -> Timeline:
    """Step `world` for `seconds`, by `dt` (one fixed step by default), noting what `entity` does."""
    game, world = world, world if isinstance(world, World) else world.world
    entity = world[entity] if isinstance(entity, str) else entity
    if not isinstance(entity, Entity):
        raise InvalidValueError(f"expected one entity, such as group[0], got {entity!r}")
    timeline = Timeline([_moment(world, entity, ())])
    step = _step_ticks(world, dt)
    left = ticks_nearest(seconds, "seconds")
    while left > 0:
        steps = world.steps
        game.step(min(step, left) / TICKS_PER_SECOND)
        left -= step
        if world.steps != steps:  # a scene that is covered or has been left stands still
            timeline.append(_moment(world, entity, store_of(world).resource(EventSystem).last_of(entity)))
    return timeline


def step_until(
    world: World | Director, condition: Callable[[], Any], limit: float = 10, dt: float | None = None
) -> float:
    """Step until ``condition()`` is true and return the seconds that took; fail after `limit` seconds."""
    __tracebackhide__ = True
    step, most, taken = _step_ticks(world, dt), ticks_nearest(limit, "limit"), 0
    while not condition():
        if taken >= most:
            raise AssertionError(f"the condition was still false after {limit:g} s ({taken // step} steps)")
        world.step(step / TICKS_PER_SECOND)
        taken += step
    return taken / TICKS_PER_SECOND


def _step_ticks(world: World | Director, dt: float | None) -> int:
    ticks = ticks_nearest(1 / world.step_rate if dt is None else dt)
    if not ticks:
        raise InvalidValueError("expected a step longer than 0", key=("dt",))
    return ticks


def _moment(world: World, entity: Entity, events: Any) -> Moment:
    action = entity.animator.action if entity.alive else None
    return Moment(world.time, action, None if action is None else entity.animator.frame, tuple(events))


def _describe(event: Event) -> str:
    return f"{event.kind} {event.name or event.action}" + (f" x{event.count}" if event.count > 1 else "")
