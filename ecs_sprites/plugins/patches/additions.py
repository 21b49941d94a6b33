"""Putting what a patch added into a saved world: entities and maps, with new ids and times, and settings."""

import warnings
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    NAMES,
    USERS,
    Clock,
    Component,
    Field,
    Match,
    Reports,
    Resource,
    Setup,
    Store,
    Table,
    exists,
    fields_of,
    qualified_name,
    uid_of,
)
from ecs_sprites.errors import EcsSpritesWarning
from ecs_sprites.plugins.animation import DEADLINE, QUEUE, Queues
from ecs_sprites.plugins.canvas import Canvases
from ecs_sprites.plugins.crowds import FLOW, FlowFields
from ecs_sprites.plugins.emitters import BEGAN, NEXT, PARTICLES, Emitter
from ecs_sprites.plugins.hierarchy import PARENT, Attachment
from ecs_sprites.plugins.lifetime import ENDS
from ecs_sprites.plugins.lights import LightingState
from ecs_sprites.plugins.menus import Menus
from ecs_sprites.plugins.patches.start import MOST_ROWS, SetupState, gained_by_name
from ecs_sprites.plugins.solids import ArrayGrids
from ecs_sprites.plugins.tilemap import MapObject
from ecs_sprites.plugins.timers import DUE, GROUP, NAME, UID
from ecs_sprites.stage.camera import CameraState, Views
from ecs_sprites.stage.display import DisplayState
from ecs_sprites.stage.sprite import Layers
from ecs_sprites.state.snapshot import TableState
from ecs_sprites.timebase import NEVER

_TICKS, _IDS = (DEADLINE, ENDS, BEGAN, NEXT), (PARENT, PARTICLES)
_MAP_NUMBER = vars(MapObject)["_map"]
_PLAYERS_DISPLAY = ("scaling", "scale", "interpolate")
Place = tuple[TableState, slice]
"""A lone entity's row, or all the rows of a group."""


class Additions(Resource):
    """Kept by a match's `saved` store. Ids are those of the running game's setup, unless they are "new"."""

    is_other_level = False
    takes_settings = False
    """Whether the setup's new timers and settings are known to come from a patch."""

    def choose(self, running: Store, match: Match) -> None:
        """Decide what is new."""
        self._running, self._match, self._start = running, match, match.defined[SetupState.KEY]
        self._places: dict[int, Place] = {}
        self._maps: list[dict[str, Any]] = []
        self._new: dict[int, int] = {}
        own = running.resource(Setup).record()
        if not match.may_be_patch(own):
            return
        self.is_other_level = match.is_other_level(own)
        if self.is_other_level:
            return
        self.takes_settings = match.had is not None
        for table in self._start.tables:
            if table.uid is None:
                self._places |= {n: (table, slice(at, at + 1)) for at, n in enumerate(table.uids.tolist())}
            else:
                self._places[table.uid] = table, slice(None)
        new = match.new_entities(own)
        if any(each.uid not in self._places for each in new):
            reason = f"the setup has over {MOST_ROWS:,} entities; load before the first step"
            warnings.warn(
                f"some that are newer than the save are left out, as {reason}", EcsSpritesWarning, 2
            )
        chosen = {each.uid for each in new if self._is_whole(each.uid)}
        chosen -= {uid for uid, _ in self._start.states["emitters"] or ()}  # they go with their emitter
        for record in self._start.states["maps"] or ():
            chosen -= (parts := set(_parts_of(record)))
            if self._is_new_map(record, parts):
                self._maps.append(record)
                chosen |= parts
        self._number(self._with_dependents(chosen))
        if self._maps:
            self._order_layers()

    def ids(self, uids: Any) -> np.ndarray:
        """The ids in the saved world; -1 for those that are not in it."""
        known, which = np.unique(uids, return_inverse=True)
        found = [self._new[n] if n in self._new else self._match.saved_id(n) for n in known.tolist()]
        return np.array(found, np.int64)[which].reshape(np.shape(uids))

    def add(self) -> None:
        """Put the new things in the saved states, and later in the saved tables."""
        if self.takes_settings or self._new:
            self._add_timers()
        if self.takes_settings:
            self._match.checks.append(self._add_components)
        if not self._new:
            return
        own, states = self._start.states, self._match.states
        plans = [
            [self._new[uid], {**plan, "owner": self._new.get(plan["owner"])}]
            for uid, plan in own["emitters"] or ()
            if uid in self._new
        ]
        strings = own["strings"] or ()
        for key, added in (("emitters", plans), ("tweens", self._tweens()), ("strings", strings)):
            states[key] = [*(states.get(key) or ()), *added] or None
        self._add_maps()
        self._match.checks.append(self._add_rows)

    def _is_whole(self, uid: int) -> bool:
        """Whether its rows were kept, and its plain components are still to be had."""
        return uid in self._places and (not self._start.plain.get(uid) or bool(self._plain(uid)))

    def _plain(self, uid: int) -> dict[type, Any]:
        """The objects that the setup gave it. A load gives the world copies, so they stay as they are."""
        setup, link = self._running.resource(Setup), self._running.link
        handle = setup.handles.get(uid) if setup.own else link.handles.get(uid)
        id = link.ids[uid_of(handle)] if handle is not None and exists(handle) else -uid
        if uid not in setup.originals and id in link.entities:
            held, names = link.entities[id], self._start.plain[uid]
            plain = {kind: each for kind, each in held.items() if not isinstance(each, Component)}
            setup.originals[uid] = {kind: each for kind, each in plain.items() if kind.__name__ in names}
        return setup.originals.get(uid, {})

    def _is_new_map(self, record: dict[str, Any], parts: set[int]) -> bool:
        match = self._match
        names = [self._start.names[uid] for uid in parts if uid in self._start.names]
        return (
            match.is_new("maps", record["name"])
            and all(record["name"] != each["name"] for each in match.states.get("maps", ()))
            and all(match.is_new("entities", name) and name not in self.store.uid_named for name in names)
            and all(map(self._is_whole, parts))
        )

    def _order_layers(self) -> None:
        """Have all maps' layers keep the running game's order, and the names that the save knows them by."""
        match, own = self._match, self._start.states
        saved = {each["name"]: each["own_layers"] for each in match.states.get("maps", ())}
        taken, names = self.store.resource(Layers).named, dict[str, str | None]()
        for record in own["maps"]:
            ours, theirs = record["own_layers"], saved.get(record["name"], {})
            if any(record is each for each in self._maps):
                names |= {name: f"{record['name']}/{name}" if name in taken else name for name in ours}
            elif len(ours) == len(theirs):
                names |= zip(ours, theirs, strict=True)
            else:
                names |= {name: name if name in theirs else None for name in ours}
        renamed = [(names.get(name, name), *rest) for name, *rest in own["layers"]]
        match.defined = {**match.defined, "layers": [each for each in renamed if each[0] is not None]}
        for at, record in enumerate(self._maps):
            layers = [{**each, "layer": names.get(each["layer"], each["layer"])} for each in record["layers"]]
            own_layers = {names[name]: order for name, order in record["own_layers"].items()}
            self._maps[at] = {**record, "layers": layers, "own_layers": own_layers}

    def _with_dependents(self, chosen: set[int]) -> set[int]:
        """With their nameless children and their particles, and without those whose parent has gone."""
        if not chosen:
            return chosen
        owner = {n: uid for uid, (table, rows) in self._places.items() for n in table.uids[rows].tolist()}
        parents = {
            uid: {owner.get(n, n) for n in table.column(PARENT)[rows].tolist() if n >= 0}
            for uid, (table, rows) in self._places.items()
            if Attachment in table.components
        }
        followers = {n for n in parents.keys() - self._start.names if parents[n] and self._is_whole(n)}
        plans = {n: plan for n, plan in self._start.states["emitters"] or () if n in self._places}
        parents |= {n: {plan["owner"]} - {None} for n, plan in plans.items()}
        for uid, (table, rows) in self._places.items():
            if PARTICLES in table.values:
                for group in plans.keys() & table.column(PARTICLES)[rows].tolist():
                    parents[group].add(uid)
        followers |= {n for n in plans if parents[n]}
        while more := {n for n in followers - chosen if parents[n] <= chosen}:
            chosen |= more
        saved_id = self._match.saved_id
        while lost := {n for n in chosen if any(saved_id(x) < 0 for x in parents.get(n, set()) - chosen)}:
            chosen -= lost
        return chosen

    def _number(self, chosen: set[int]) -> None:
        places = [self._places[uid] for uid in chosen]
        members = (n for table, rows in places for n in table.uids[rows].tolist())
        self._new = {n: self.store.next_uid + at for at, n in enumerate(sorted({*chosen, *members}))}
        self._match.added = {uid: self._new[uid] for uid in sorted(chosen)}

    def _later(self, ticks: np.ndarray) -> np.ndarray:
        """The setup's ticks, counted from the time of the save."""
        return np.where(ticks < NEVER, np.minimum(ticks, NEVER // 2) + self.store.resource(Clock).now, ticks)

    def _add_timers(self) -> None:
        if (own := self._start.states["timers"]) is None:
            return
        names, saved = self._match.states.get("timers") or ([], own[1][:, :0])
        is_new = [self.takes_settings and x not in names and self._match.is_new("timers", x) for x in own[0]]
        timers = own[1][:, np.take(is_new, own[1][NAME]) | np.isin(own[1][UID], list(self._new))]
        timers = timers[:, (timers[UID] < 0) | (self.ids(timers[UID]) >= 0)]
        if timers.size:
            names = list(dict.fromkeys((*names, *own[0])))
            timers[NAME] = np.take([names.index(name) for name in own[0]], timers[NAME])
            for row in (UID, GROUP):
                timers[row] = np.where(timers[row] < 0, timers[row], self.ids(timers[row]))
            timers[DUE] = self._later(timers[DUE])
            self._match.states["timers"] = [names, np.concatenate((saved, timers), axis=1)]

    def _tweens(self) -> list[Any]:
        batches = []
        for kind, arrays in self._start.states["tweens"] or ():
            if (some := np.isin(arrays[0], list(self._new))).any():
                uids, begin, zero, duration, cutoff, *rest = (each[some] for each in arrays)
                begin, zero, cutoff = map(self._later, (begin, zero, cutoff))
                batches.append([kind, [self.ids(uids), begin, zero, duration, cutoff, *rest]])
        return batches

    def _add_maps(self) -> None:
        states, self._map_numbers = self._match.states, dict[int, int]()
        if not self._maps:
            return
        records, layers = list(states.get("maps") or ()), self._match.art.resource(Layers)
        for record in self._maps:
            number = max([self.store.next_uid, *(each["number"] + 1 for each in records)])
            self._map_numbers[record["number"]] = number
            own = [{**x, "groups": [self._new.get(n, n) for n in x["groups"]]} for x in record["layers"]]
            moved = {
                "number": number,
                "start": record["start"] + self.store.resource(Clock).now,
                "background": [self._new[n] for n in record["background"]],
                "layers": own,
                "objects": [{**x, "serial": self._new.get(x["serial"], -1)} for x in record["objects"]],
            }
            records.append(record | moved)
        layers.set_state(states["layers"])
        states["maps"] = [
            {**each, "own_layers": {name: layers.named[name].order for name in each["own_layers"]}}
            for each in records
        ]

    def _add_rows(self) -> None:
        store, match = self.store, self._match
        for state in self._start.tables:
            rows = np.isin(state.uids, list(self._new))
            if state.uid not in self._new and not rows.any():
                continue
            alike = (x for x in store.tables if x.uid is None and set(x.components) == set(state.components))
            if state.uid is not None or (table := next(alike, None)) is None:
                table = Table(state.components, self._new.get(state.uid))
                table.static, table.template = state.static, self._template(state)
                store.adopt(table)
            for field in state.values:
                table.add_column(field)
            fields = {*state.values, *[BEGAN] * (Emitter in state.components)} if rows.any() else ()
            table.compact()
            values = {field: self._moved(field, state.column(field)[rows]) for field in fields}
            table.append(self.ids(state.uids[rows]), values)
        store.next_uid += len(self._new)
        for uid, new in match.added.items():
            if uid in self._start.names:
                store.uid_named.setdefault(self._start.names[uid], new)
        for uid in sorted(self._start.plain.keys() & self._new.keys()):
            match.plain[self._new[uid]] = list(self._plain(uid).values()) if self._start.plain[uid] else []

    def _moved(self, field: Field, values: np.ndarray) -> np.ndarray:
        """A column of the setup's, with the saved world's times and numbers."""
        if field in _TICKS:
            return self._later(values)
        if field in _IDS:
            return np.where(values < 0, values, self.ids(values))
        if field not in (FLOW, QUEUE, _MAP_NUMBER):
            return values
        known, which = np.unique(values, return_inverse=True)
        return np.array([self._renumbered(field, n) for n in known.tolist()], field.dtype)[which]

    def _renumbered(self, field: Field, number: int) -> int:
        states = self._match.states
        if field is _MAP_NUMBER:
            return self._map_numbers.get(number, -1)
        if field is FLOW:
            own, saved = (x.get(FlowFields.state_key) or () for x in (self._match.defined, states))
            return number and 1 + [each["name"] for each in saved].index(own[number - 1]["name"])
        own, saved = Queues(self.store), Queues(self.store)
        own.set_state(self._start.states["queues"])
        saved.set_state(states.get("queues"))
        node, states["queues"] = saved.node(own.tracks(number)), saved.get_state()
        return node

    def _template(self, state: TableState) -> dict[str, dict[str, Any]]:
        """What a group's later members start from, which may name their parent or their particles."""
        template = {name: dict(options) for name, options in state.template.items()}
        for kind, option, key in ((Attachment, "parent", "serial"), (Emitter, "settings", "_particles")):
            options = template.get(qualified_name(kind), {})
            if isinstance(held := options.get(option), dict) and key in held:
                options[option] = {**held, key: int(self.ids(held[key]))}
        return template

    def _add_components(self) -> None:
        """The components that the setup now gives to a saved, named entity, or to one of esper's alone."""
        store, match = self.store, self._match
        for n, kinds in self._start.plain.items():
            if n < 0 and all(match.is_new("components", "", x) for x in kinds) and self._plain(n):
                match.plain[n] = list(self._plain(n).values())
        for uid, name in self._start.names.items():
            new = match.saved_id(uid) if uid in self._places and uid not in self._new else -1
            if new < 0 or match.is_new("entities", name):
                continue
            (state, rows), handle = self._places[uid], store.handle(new)
            for key, kind in gained_by_name(state.components).items():
                all_have = state.uid is None or key in state.template
                if all_have and match.is_new("components", name, key) and not handle.has(kind):
                    store.add_component(handle, kind, {})
                    table, row = store.locate(new) or (store.groups[new], None)
                    for field in state.values.keys() & fields_of(kind).values() if len(state.uids) else ():
                        table.assign(field, row, self._moved(field, state.column(field)[rows])[0])
                    if row is None:
                        table.template[key] = dict(state.template[key])
            if kinds := [x for x in self._start.plain.get(uid, ()) if match.is_new("components", name, x)]:
                match.plain[new] = [x for kind, x in self._plain(uid).items() if kind.__name__ in kinds]


def _parts_of(record: dict[str, Any]) -> list[int]:
    """The ids of a map's entities and groups."""
    groups = (uid for layer in record["layers"] for uid in layer["groups"])
    return [n for n in (*record["background"], *groups, *(x["serial"] for x in record["objects"])) if n >= 0]


def keep(store: Store, match: Match) -> None:
    """Add them to the saved states."""
    start, additions = match.defined[SetupState.KEY], match.saved.resource(Additions)
    additions.add()
    settings = (CameraState, LightingState, DisplayState) if additions.takes_settings else ()
    for key in {kind.state_key for kind in (Menus, Views, Canvases, *settings)}.difference(match.kept):
        own = start.states[key] or {}
        if key == CameraState.state_key:
            own = _following(own, additions)
        elif key == Views.state_key:
            own = {name: {**x, "camera": _following(x["camera"], additions)} for name, x in own.items()}
        match.states[key] = match.with_added(match.states.get(key) or {}, own, key) or None
    _keep_menu_items(match, start)
    if not additions.is_other_level:
        _keep_grids(match, start)
    _keep_display(store, match)
    _keep_fields(match, start)
    reports = match.saved.resource(Reports)
    reports.enabled |= store.resource(Reports).enabled  # handlers stay, and must go on hearing
    match.states[Reports.state_key] = reports.get_state()


def _following(camera: dict[str, Any], additions: Additions) -> dict[str, Any]:
    """A camera's settings, with the id that what it follows has in the save."""
    target = int(additions.ids(camera.get("follow", -1)))
    others = {key: each for key, each in camera.items() if key not in ("follow", "found_at")}
    return others if target < 0 else {**others, "follow": target}


def _keep_menu_items(match: Match, start: SetupState) -> None:
    menus = dict(match.states[Menus.state_key] or {})
    for name, own in (start.states[Menus.state_key] or {}).items():
        if name in menus:
            items = match.with_added(menus[name]["items"], own["items"], Menus.state_key, name)
            left_out = ("visible",) if own["options"].get("back") in items else ("visible", "back")
            options = {key: each for key, each in own["options"].items() if key not in left_out}
            options = match.with_added(menus[name]["options"], options, "menu keys", name)
            menus[name] = {**menus[name], "items": items, "options": dict(sorted(options.items()))}
    match.states[Menus.state_key] = menus or None


def _keep_grids(match: Match, start: SetupState) -> None:
    key = ArrayGrids.state_key
    saved, own = match.states.get(key) or {"removed": 0, "grids": []}, start.states[key]
    if own and (match.had is not None or not saved["removed"]):
        theirs, ours = ({each["name"]: each for each in state["grids"]} for state in (saved, own))
        match.states[key] = {**saved, "grids": list(match.with_added(theirs, ours, key).values())}


def _keep_fields(match: Match, start: SetupState) -> None:
    """The fields of a game's own resources that the save lacks, and new resources that have no fields."""
    keys = [name[1] for name in match.defined[NAMES] if name[0] == "resources" and match.is_new(*name)]
    match.kept = [*match.kept, *(key for key in keys if key not in start.states and key not in match.states)]
    for key, own in start.states.items():
        if key.startswith(USERS) and isinstance(own, dict) and key not in match.kept:
            match.states[key] = own | (match.states.get(key) or {})


def _keep_display(store: Store, match: Match) -> None:
    key, own = DisplayState.state_key, store.resource(DisplayState).get_state() or {}
    saved = {name: x for name, x in (match.states.get(key) or {}).items() if name not in _PLAYERS_DISPLAY}
    match.states[key] = saved | {name: own[name] for name in _PLAYERS_DISPLAY if name in own} or None
