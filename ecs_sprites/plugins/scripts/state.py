"""Starting scripts, and what snapshots and saves hold of them: only those that can begin again."""

import inspect
import sys
import warnings
from collections.abc import Generator, Iterator
from typing import Any

from ecs_sprites.ecs import (
    Clock,
    FunctionSystem,
    Handle,
    Match,
    Resource,
    Row,
    Setup,
    Store,
    exists,
    parts_of,
    place_of,
    reference_from,
    store_of,
    uid_of,
)
from ecs_sprites.errors import EcsSpritesWarning, InvalidValueError
from ecs_sprites.plugins.scripts.runner import Call, Key, Script, ScriptRunner, Task, generator_of
from ecs_sprites.spec import Flag, Keys, ListOf, Number, Spec, String

_COUNTS = Keys(others=Number(0, whole=True))
_RECORD = Keys(
    {
        **dict.fromkeys(("name", "module"), String()),
        **dict.fromkeys(("count", "target"), Number(0, whole=True)),
        **dict.fromkeys(("arguments", "box"), ListOf(Spec(), 2)),
        "of setup": Flag(),
    },
    required=("name", "count", "of setup"),
)
_PLAIN = (type(None), bool, int, float, str, bytes)


class Scripts(Resource):
    """A restored script finds its function when it begins, by which time `load_world` has run its setup."""

    state_key = "scripts"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.runner = store.resource(ScriptRunner)
        self.counts: dict[str, int] = {}
        """How many of each name have been started."""
        self.of_setup: dict[Key, Call] = {}
        """A load starts these with the running game's own functions and arguments."""
        self.is_set_up = False
        """True once a scene's `enter` has begun, which a load does not run."""
        self._restored: dict[Key, dict[str, Any]] = {}
        """The records of those that have yet to begin again."""
        self._before = 0
        """The tick at which the last restore was asked for."""

    def start(self, function: Any, args: Any, keywords: Any, target: Any, restart: bool) -> Script:
        """`World.start`."""
        Flag().check(restart, ("restart",))
        is_started = inspect.isgenerator(function) and not (args or keywords or restart)
        if not (is_started or callable(function)) or inspect.iscoroutinefunction(function):
            raise InvalidValueError(f"expected a function of the world with yield in it, got {function!r}")
        if target is not None:
            if not (isinstance(target, Row) and store_of(target) is self.store):
                raise InvalidValueError(f"expected an entity of this world, got {target!r}", key=("target",))
            place_of(target)
        name, call = getattr(function, "__qualname__", type(function).__name__), (function, args, keywords)
        generator = function if is_started else generator_of(self.store.world(), call)
        for key, record in self._restored.items() if restart else ():
            if key[0] == name and record.get("of setup") and key not in self.of_setup:
                self.of_setup[key] = call  # the setup of `load_world`, which comes after the load
                return Script(self.store, *key)
        key = name, self.counts.get(name, 0)
        self.counts[name] = key[1] + 1
        if self.store.resource(Setup).defined is None and not self.is_set_up:
            self.of_setup[key] = call if restart else (None, (), {})
        self.runner.add(Task(key, call, target and uid_of(target), bool(restart), stack=[generator]))
        return Script(self.store, *key)

    @property
    def running(self) -> list[Script]:
        """`World.scripts`."""
        return [Script(self.store, *key) for key in self.runner.tasks]

    def objection(self, to_file: bool) -> str | None:
        """Why the world cannot be stored now."""
        tasks = self.runner.tasks.values()
        if names := dict.fromkeys(repr(task.key[0].rpartition(".")[2]) for task in tasks if not task.restart):
            advice = "wait for can_save, or start it with restart=True"
            if self.runner.current in tasks:
                advice += '; to save from it, end it with world.after(0, "save") and handle that timer'
            return f"the script {', '.join(names)} is running, and code cannot be stored; {advice}"
        for task in tasks if to_file else ():
            if task.call is not None and task.call is not self.of_setup.get(task.key):
                function, args, keywords = task.call
                if self._find(getattr(function, "__module__", ""), task.key[0]) is not function:
                    return (
                        f"a load could not find the script {task.key[0]!r}; start it in the setup, "
                        "or define it at the top of its file, with world as its first parameter"
                    )
                if not all(_is_plain(_packed(each)) for each in (*args, *keywords.values())):
                    return f"the script {task.key[0]!r} has arguments other than entities and plain data"
        return None

    def match(self, match: Match) -> None:
        """A load keeps the scripts that a patch added to the setup, and may look functions up by name."""
        state = match.states.get(self.state_key) or {"counts": {}, "scripts": []}
        added = {
            key: None if task.target is None else match.added.get(task.target, match.saved_id(task.target))
            for key, task in self.runner.tasks.items()
            if key in self.of_setup and key[0] not in state["counts"]
        }
        records = [{**each, "findable": True} for each in state["scripts"]]
        match.states[self.state_key] = {**state, "scripts": records, "added": added}

    def get_state(self) -> Any:
        records = [self._record(task) for task in self._stored()]
        return {"counts": dict(self.counts), "scripts": records} if self.counts else None

    def hashed_state(self) -> Any:
        return sorted([*task.key, task.target] for task in self._stored()) or None

    def to_plain(self, state: Any) -> Any:
        own = ("function", "findable")
        records = [{k: x for k, x in of.items() if k not in own and _is_plain(x)} for of in state["scripts"]]
        return {**state, "scripts": records}

    def from_plain(self, data: Any) -> Any:
        _COUNTS.check(data["counts"])
        for each in data["scripts"]:
            Number(0, data["counts"][each["name"]] - 1, whole=True).check(each["count"])
            _RECORD.check({key: x for key, x in each.items() if x is not None})
            args, keywords = each.get("arguments", ((), {}))
            ListOf(ListOf(Spec(), 2)).check([*args, *keywords.values()])
        return {"counts": data["counts"], "scripts": data["scripts"]}

    def prepare(self, state: Any) -> None:
        """Their ``finally`` blocks run in the world that they knew. One that is loading a game goes on."""
        added, self._before = (state or {}).get("added", {}), self.store.resource(Clock).now
        for task in list(self.runner.tasks.values()):
            if added.get(task.key, -1) == -1 and (task is not self.runner.current or task.restart):
                self.runner.cancel(task)

    def set_state(self, state: Any) -> None:
        state, self._restored = state or {"counts": {}, "scripts": []}, {}
        self.counts = dict(state["counts"])
        self.runner.carry_over(state.get("added", {}), self.store.resource(Clock).now - self._before)
        for name, count in self.runner.tasks:
            self.counts[name] = max(self.counts.get(name, 0), count + 1)
        for record in state["scripts"]:
            if (key := (record["name"], record["count"])) not in self.runner.tasks:
                self._restored[key] = record
                task = Task(key, None, record.get("target"), True)
                task.stack.append(self._again(task, record))
                self.runner.add(task)

    def get_code(self) -> list[tuple[Any, ...]]:
        return [(*key, *call) for key, call in self.of_setup.items()]

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        self.of_setup = {each[:2]: each[2:] for each in code}

    def _stored(self) -> Iterator[Task]:
        """Not those that are a part of another's run, which starts them anew as it begins again."""
        for task in self.runner.tasks.values():
            parent = task.parent
            is_awaited = parent and parent in task.followers and self.runner.tasks.get(parent.key) is parent
            if not (parent and is_awaited and task.target in (None, parent.target)):
                yield task

    def _record(self, task: Task) -> dict[str, Any]:
        if task.call is None:
            return self._restored[task.key]
        (name, count), (function, args, keywords) = task.key, task.call
        is_setups = self.of_setup.get(task.key) is task.call  # after a restore, another may have its key
        record = {"name": name, "count": count, "target": task.target, "of setup": is_setups}
        record["module"], record["function"] = getattr(function, "__module__", ""), function
        record["arguments"] = [*map(_packed, args)], {key: _packed(each) for key, each in keywords.items()}
        for box in task.boxes[:1]:
            record["box"] = parts_of(box)
        return record

    def _again(self, task: Task, record: dict[str, Any]) -> Generator[Any, Any, Any]:
        if "box" in record:  # or the player would have to read it twice
            reference_from(self.store, record["box"]).close()  # type: ignore[attr-defined]
        call = self.of_setup.get(task.key) if record["of setup"] else None
        if (call is None or call[0] is None) and "arguments" in record:
            function, (args, keywords) = record.get("function"), record["arguments"]
            if function is None and record.get("findable"):
                function = self._find(record.get("module", ""), record["name"])
            keywords = {key: self._unpacked(each) for key, each in keywords.items()}
            call = function, (*map(self._unpacked, args),), keywords
        del self._restored[task.key]
        if call is None or not call[0]:
            message = f"the save had the script {record['name']!r} running, which this game does not have"
            warnings.warn(message, EcsSpritesWarning, stacklevel=1)
            return None
        task.call = call
        return (yield generator_of(self.store.world(), call))

    def _find(self, module: str, name: str) -> Any:
        """A file may name only the game's own scripts, and nothing is imported for it."""
        systems = (x.function for x in self.store.link.processors if isinstance(x, FunctionSystem))
        spaces = [getattr(each, "__globals__", {}) for each in systems]
        for space in (*spaces, getattr(sys.modules.get(module), "__dict__", {})):
            found = space.get(name)
            if not inspect.isgeneratorfunction(found) or getattr(found, "__module__", None) != module:
                continue
            if module == "__main__" or list(inspect.signature(found).parameters)[:1] == ["world"]:
                return found
        return None

    def _unpacked(self, argument: Any) -> Any:
        kind, value = argument
        if kind == "entity":
            return self.store.row_type(self.store, -1, 0) if value is None else self.store.handle(value)
        return [*map(self._unpacked, value)] if kind == "entities" else value


def _packed(argument: Any) -> tuple[str, Any]:
    """Entities go by their ids, so that they are those of the world that is restored."""
    if isinstance(argument, Handle):
        return "entity", uid_of(argument) if exists(argument) else None
    if isinstance(argument, list | tuple) and argument and all(isinstance(x, Handle) for x in argument):
        return "entities", [*map(_packed, argument)]
    return "value", argument


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return isinstance(value, _PLAIN) or getattr(getattr(value, "dtype", None), "kind", "") in (*"biufU",)
