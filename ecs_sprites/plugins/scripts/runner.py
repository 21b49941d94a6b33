"""Running generators, each from one wait to the next."""

from __future__ import annotations

import heapq
import inspect
import itertools
import reprlib
from collections import deque
from collections.abc import Generator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from ecs_sprites.ecs import Clock, Handle, Reference, Store, System, calls_users, contents_of, store_of
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.plugins.animation import Animator
from ecs_sprites.plugins.scripts.waits import Activity, ActivityWait, Wait
from ecs_sprites.timebase import ticks_nearest

Key = tuple[str, int]
"""A script's name, and how many of that name were started before it."""
Call = tuple[Any, tuple[Any, ...], dict[str, Any]]
"""A function, and its arguments after the world."""


@dataclass(eq=False, slots=True)
class Task:
    """One run of a script."""

    key: Key
    call: Call | None
    target: int | None
    restart: bool
    number: int = 0
    stack: list[Generator[Any, Any, Any]] = field(default_factory=list)
    """Its generator, and then those that it has yielded."""
    awaited: Any = None
    parts_left: int = 0
    found: dict[int, Any] = field(default_factory=dict)
    """What the functions that it waits for have returned, by their ids."""
    due: int | None = None
    result: Any = None
    error: Exception | None = None
    """To raise at its `yield`."""
    followers: list[Task] = field(default_factory=list)
    parent: Task | None = None
    """The one that started it."""

    @property
    def boxes(self) -> list[Any]:
        """The speeches that it waits for, alone or in a list."""
        waits = self.awaited if type(self.awaited) in (list, tuple) else [self.awaited]
        return [x for x in waits if isinstance(x, Wait) and isinstance(x, Reference) and hasattr(x, "close")]


class Script(Reference, Wait):
    """What `World.start` returns. Another script can yield it, to wait for its end."""

    __slots__ = ("_last",)

    def __init__(self, store: Store, name: str, count: int) -> None:
        super().__init__(store, name, count)
        self._last = self._task()

    @property
    def name(self) -> str:
        """The name of its function."""
        return str(self._key[0]).rpartition(".")[2]

    @property
    def running(self) -> bool:
        """Whether it has neither ended nor been cancelled."""
        return self._task() is not None

    @property
    def done(self) -> bool:
        """Whether it has ended or been cancelled."""
        return not self.running

    @property
    def result(self) -> Any:
        """What its function returned; None until then."""
        return self._last.result if self.done and self._last is not None else None

    def cancel(self) -> None:
        """End it where it waits, and run its ``finally`` blocks. Doing so again is harmless."""
        if (task := self._task()) is not None:
            self._store.resource(ScriptRunner).cancel(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return Script, (self._store, *self._key)

    def __repr__(self) -> str:
        return f"<Script {self.name}>"

    def _task(self) -> Task | None:
        runner = self._store.resources.get(ScriptRunner) if isinstance(self._store, Store) else None
        return None if runner is None else runner.tasks.get(self._key)


class ScriptRunner(System):
    """Runs after the game's own systems, so that a cutscene has the last word on a velocity."""

    wakes_for = ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tasks: dict[Key, Task] = {}
        self.current: Task | None = None
        self.by_target: dict[int, dict[Task, None]] = {}
        self._clock, self._numbers = store.resource(Clock), itertools.count()
        self._living: dict[int, Task] = {}
        self._ready: deque[Task] = deque()
        self._orphans: list[Task] = []
        self._timed: list[tuple[int, int]] = []
        """A heap of ticks and numbers."""
        self._polled: dict[int, tuple[Any, list[Task]]] = {}
        self._active: dict[Activity, list[np.ndarray]] = {}
        """Uids, over the numbers of the tasks that wait for them."""
        self._versions: dict[Activity, object] = {}
        """Of each activity at the last look, unless a wait has been added since."""

    def add(self, task: Task) -> None:
        """Have `task` begin at the scripts' next turn."""
        task.number, task.parent = next(self._numbers), self.current
        self.tasks[task.key] = self._living[task.number] = task
        if task.target is not None:
            self.by_target.setdefault(task.target, {})[task] = None
        self._ready.append(task)
        self.store.wake(ScriptRunner)

    def begin_now(self) -> None:
        """Run the task that was added last to its first `yield`."""
        self._advance(self._ready.pop())

    def cancel(self, task: Task) -> None:
        """End `task`, and close a box that it waits for. The one that is running goes on to its `yield`."""
        self._forget(task)
        if task is not self.current:
            self._close(task)

    def lose(self, uids: np.ndarray) -> None:
        """End the tasks of entities that have gone. Their code runs later, as a despawn is under way."""
        for uid in sorted(self.by_target.keys() & uids.tolist()):
            for task in list(self.by_target[uid]):
                self._forget(task)
                self._orphans.append(task)

    def carry_over(self, targets: Mapping[Key, int | None], ticks: int) -> None:
        """For the tasks that outlast a restore: their entities' ids now, and how far the clock has moved."""
        self._timed, self.by_target = [(due + ticks, number) for due, number in self._timed], {}
        for key, task in self.tasks.items():
            task.target, task.due = targets.get(key, task.target), None
            if task.target is not None:
                self.by_target.setdefault(task.target, {})[task] = None

    def close(self) -> None:
        for task in (*self.tasks.values(), *self._orphans):
            self.cancel(task)

    @calls_users
    def process(self, dt: float) -> None:
        while self._orphans:
            self._close(self._orphans.pop(0))
        while self._timed and self._timed[0][0] <= self._clock.now:
            self._release(self._living.get(heapq.heappop(self._timed)[1]))
        for activity in list(self._active):
            if (version := activity.version(self.store)) != self._versions.get(activity):
                self._versions[activity] = version
                self._look_at(activity)
        for number in list(self._polled):
            self._poll(number)
        if self._ready:
            self._ready = deque(sorted(self._ready, key=lambda task: task.number))
        while self._ready:
            if (task := self._ready.popleft()).number in self._living:
                self._advance(task)

    def _look_at(self, activity: Activity) -> None:
        parts = self._active.pop(activity)
        waits = np.concatenate(parts, 1) if len(parts) > 1 else parts[0]
        if not (busy := activity.busy(self.store, waits[0])).all():
            numbers, counts = np.unique(waits[1, ~busy], return_counts=True)
            for number, count in zip(numbers.tolist(), counts.tolist(), strict=True):
                self._release(self._living.get(number), count)
            waits = waits.compress(busy, 1)
        if waits.size:
            self._active[activity] = [waits]
        else:
            del self._versions[activity]

    @calls_users
    def _poll(self, number: int) -> None:
        (wait, tasks), error, found = self._polled[number], None, None
        while tasks and tasks[-1].number not in self._living:
            tasks.pop()
        try:
            if tasks and not (found := wait.done if isinstance(wait, Wait) else wait()):
                return
        except Exception as raised:
            error = raised
        del self._polled[number]
        for task in tasks:
            task.error, task.found[number] = task.error or error, found
            self._release(task)

    def _release(self, task: Task | None, parts: int = 1) -> None:
        if task is not None:
            task.parts_left -= parts
            if not task.parts_left:
                self._ready.append(task)

    @calls_users
    def _advance(self, task: Task) -> None:
        value, error, self.current = _result_of(task.awaited, task.found), task.error, task
        task.awaited = task.error = None
        task.found.clear()
        try:
            while task.stack and task.number in self._living:
                try:
                    wait = task.stack[-1].send(value) if error is None else task.stack[-1].throw(error)
                except StopIteration as stop:
                    task.stack.pop()
                    task.result, value, error = stop.value, stop.value, None
                    continue
                except Exception as raised:
                    task.stack.pop()
                    if not task.stack:
                        raise
                    value, error = None, raised
                    continue
                task.result = value = error = None
                if inspect.isgenerator(wait):
                    task.stack.append(wait)
                    continue
                task.awaited = wait
                if task.number in self._living and (error := self._wait(task, wait)) is None:
                    return
        finally:
            self.current = None
            if not task.parts_left:
                self.cancel(task)

    def _wait(self, task: Task, wait: Any) -> Exception | None:
        """File `task` under all that it waits for; or return what is wrong with that."""
        try:
            parts = [self._part(task, each) for each in (wait if type(wait) in (list, tuple) else [wait])]
        except (InvalidValueError, UsageError) as error:
            return error.with_traceback(None)
        now, before, task.due = self._clock.now, task.due, None
        if not parts or (len(parts) == 1 and type(parts[0]) is int):
            # Counted from when the last wait was due, so that waits do not add up their rounding.
            start = now if before is None or before > now or not any(parts) else before
            parts = [max(start + sum(parts), now + any(parts)) - now]
            task.due = now + parts[0] if parts[0] else None
        for part in parts:
            task.parts_left += 1
            if type(part) is int:
                heapq.heappush(self._timed, (now + part, task.number))
            elif isinstance(part, Task):
                part.followers.append(task)
            elif type(part) is tuple:
                activity, uids = part
                task.parts_left += len(uids) - 1
                waits = np.stack((uids, np.full(len(uids), task.number, np.int64)))
                self._active.setdefault(activity, []).append(waits)
                self._versions.pop(activity, None)
            else:
                self._polled.setdefault(id(part), (part, []))[1].append(task)
        return None

    def _part(self, task: Task, wait: Any) -> Any:
        """Ticks, a task, an activity with its uids, or something to ask in each step."""
        if wait is None or (isinstance(wait, Real) and not isinstance(wait, bool)):
            return int(ticks_nearest(wait or 0, "yield"))
        if isinstance(wait, Animator) and isinstance(target := contents_of(wait), Handle):
            wait = ActivityWait(target, None)
        if isinstance(wait, ActivityWait) and (found := wait._parts())[0] is self.store:
            return found[1:] if len(found[2]) else 0
        if isinstance(wait, Script) and store_of(wait) is self.store:
            if (other := wait._task()) is task:
                raise UsageError("a script cannot wait for its own end")
            wait._last = other or wait._last
            return other or 0
        if inspect.isgenerator(wait) or inspect.isgeneratorfunction(wait):
            raise InvalidValueError(f"to wait for the script {wait.__name__}, yield world.start(...)")
        if isinstance(wait, Wait) or (callable(wait) and not isinstance(wait, AbstractContextManager)):
            return wait
        raise InvalidValueError(
            f"a script cannot wait for {reprlib.repr(wait)}; yield seconds, None, a function that becomes "
            "true, or what tween, play, say, start or push returns"
        )

    def _forget(self, task: Task) -> None:
        if self._living.pop(task.number, None) is None:
            return
        del self.tasks[task.key]
        task.parent = None  # or scripts that each start the next would pile up
        if task.target is not None:
            del self.by_target[task.target][task]
            if not self.by_target[task.target]:
                del self.by_target[task.target]
        for follower in task.followers:
            self._release(follower)
        if len(self._timed) > 2 * len(self._living) + 64:
            self._timed = sorted(each for each in self._timed if each[1] in self._living)

    @calls_users
    def _close(self, task: Task) -> None:
        boxes, task.awaited = task.boxes, None
        for box in boxes:
            box.close()
        with self.store.link:
            while task.stack:
                task.stack.pop().close()


def _result_of(wait: Any, found: Mapping[int, Any]) -> Any:
    if type(wait) in (list, tuple):
        return [_result_of(each, found) for each in wait]
    return wait.result if isinstance(wait, Wait) else found.get(id(wait))


def generator_of(world: Any, call: Call) -> Generator[Any, Any, Any]:
    """A function with no `yield` is a script too, and must not run before its turn."""
    function, args, keywords = call

    def later() -> Generator[Any, Any, Any]:
        result = function(world, *args, **keywords)
        return (yield result) if inspect.isgenerator(result) else result

    return function(world, *args, **keywords) if inspect.isgeneratorfunction(function) else later()
