"""`World`, the front door: documented, typed delegates to the plugins."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Never, Self, TypeVar, Unpack, overload

import numpy as np

from ecs_sprites import plugins, stage
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.built_in import PLUGINS
from ecs_sprites.ecs import Event, EventSystem, Reports
from ecs_sprites.ecs.handles import uid_of
from ecs_sprites.ecs.pausing import one_moment
from ecs_sprites.ecs.resource import Tweenable
from ecs_sprites.ecs.spawning import checked_count, spawn
from ecs_sprites.ecs.templates import Templates, spawn_described
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.entities import Block, Entity, Group, query
from ecs_sprites.errors import InvalidValueError, Named, UnknownNameError, suggest
from ecs_sprites.stage.sprite import BLANK, SHAPE, Layer, Layers, Library, Palettes
from ecs_sprites.state.snapshot import Snapshot, can_save, take_snapshot

if TYPE_CHECKING:
    from PIL import Image

    from ecs_sprites import declared_hints as declared
    from ecs_sprites.assets.fonts.font import Font
    from ecs_sprites.assets.paths import Location
    from ecs_sprites.hints import (
        Cells,
        Color,
        Coordinates,
        Costs,
        Goal,
        Indices,
        Items,
        Keyed,
        Kind,
        Kinds,
        Many,
        Mask,
        Numbers,
        Parent,
        PerMember,
        Picture,
        Places,
        Point,
        Points,
        Property,
        Real,
        Rects,
        Seconds,
        Targets,
        Where,
    )
    from ecs_sprites.plugins.audio import Audio
    from ecs_sprites.plugins.canvas import Canvas
    from ecs_sprites.plugins.crowds import FlowField
    from ecs_sprites.plugins.dialogue import Speech
    from ecs_sprites.plugins.input import Input
    from ecs_sprites.plugins.lights import Lighting
    from ecs_sprites.plugins.menus import Menu
    from ecs_sprites.plugins.scripts import Script, Wait
    from ecs_sprites.plugins.shaders import Shader
    from ecs_sprites.plugins.solids import Hits, RayHits, SolidGrid
    from ecs_sprites.plugins.spatial import Pairs
    from ecs_sprites.plugins.tilemap import TileMap
    from ecs_sprites.render.owners import Owners
    from ecs_sprites.stage.camera import Camera
    from ecs_sprites.stage.display import Display

    A = TypeVar("A")
    B = TypeVar("B")
    C = TypeVar("C")
    D = TypeVar("D")
    E = TypeVar("E")
    F = TypeVar("F")
    Handler = TypeVar("Handler", bound=Callable[[Event], object])

_HIDDEN = (BLANK, SHAPE)


class World(BaseWorld):
    """Sprites, entities and systems, with an esper context of their own. It needs no window and no GL."""

    _plugins, _handle_types = PLUGINS, (Entity, Group)

    @property
    def sprites(self) -> Mapping[str, SpriteDef]:
        """The sprites, by name."""
        named = self._store.resource(Library).usable
        for name in _HIDDEN:
            named.pop(name, None)
        return MappingProxyType(named)

    def add_sprite(self, name: str, sprite: SpriteDef) -> SpriteDef:
        """Make `sprite` available under `name`, at any time, and return it as the world has it."""
        return self._store.resource(Library).add(name, sprite)

    @property
    def layers(self) -> Mapping[str, Layer]:
        """The named layers."""
        return MappingProxyType(self._store.resource(Layers).named)

    def add_layer(self, name: str, **options: Unpack[declared.LayerKeywords]) -> Layer:
        """Name a layer. Options: `order` (by default above the last), `y_sort`, `parallax`, `screen`."""
        return self._store.resource(Layers).add(name, **options)

    def add_palette(self, name: str, colors: Mapping[Any, Color]) -> None:
        """Name a swap of colours, for the key `palette`. `colors` has the new colour for each old one."""
        self._store.resource(Palettes).add(name, colors)

    def spawn(
        self,
        sprite: str | Keyed | None = None,
        *components: object,
        name: str | None = None,
        **options: Unpack[declared.SpawnKeywords[Never]],
    ) -> Entity:
        """Make one entity that shows `sprite` (None for an invisible one with a position).

        `options` are starting values for the built-in components, such as `position` and `action`. Any number
        may be ``{"min": ..., "max": ...}`` or ``{"choice": [...]}``. `components` are the user's own.
        """
        keys: Any = options
        if sprite is not None:
            keys["sprite"] = sprite
        return spawn(self._store, components, keys, name)

    def spawn_many(
        self,
        sprite: str | Keyed | PerMember | None,
        count: int,
        *components: object,
        name: str | None = None,
        static: bool = False,
        **options: Unpack[declared.SpawnKeywords[PerMember]],
    ) -> Group:
        """Make a group of `count` entities, as `spawn` does. An option may have a value for each member.

        `static` declares that they seldom change: they play no action unless one is given, and only those in
        view are drawn.
        """
        keys: Any = options if sprite is None else {**options, "sprite": sprite}
        return spawn(self._store, components, keys, name, checked_count(count), bool(static))

    def __getitem__(self, name: str) -> Any:
        """The `Entity` or `Group` called `name`."""
        handle = self._store.named(name)
        if self._store.link.frees_name(uid_of(handle)):
            raise UnknownNameError(f"no entity is called {name!r}{suggest(name, self)}")
        return handle

    def entity_named(self, name: str) -> Entity:
        """Like ``world[name]``, but a type checker knows that it is an entity. A group's name raises."""
        if not isinstance(handle := self[name], Entity):
            raise InvalidValueError(f"{name!r} is a group, not an entity; use group_named")
        return handle

    def group_named(self, name: str) -> Group:
        """Like ``world[name]``, but a type checker knows that it is a group. An entity's name raises."""
        if not isinstance(handle := self[name], Group):
            raise InvalidValueError(f"{name!r} is an entity, not a group; use entity_named")
        return handle

    def entity(self, id: int) -> Any:
        """The `Entity` or `Group` of an esper id."""
        held = self._store.link.entities.get(id)
        if held is None or held.handle is None:
            raise UnknownNameError(f"esper entity {id!r} does not exist here or has no array component")
        return held.handle

    @overload
    def query(self, a: Kind[A], /, *, without: Kinds = ()) -> Iterator[tuple[A]]: ...
    @overload
    def query(self, a: Kind[A], b: Kind[B], /, *, without: Kinds = ()) -> Iterator[tuple[A, B]]: ...
    @overload
    def query(
        self, a: Kind[A], b: Kind[B], c: Kind[C], /, *, without: Kinds = ()
    ) -> Iterator[tuple[A, B, C]]: ...
    @overload
    def query(
        self, a: Kind[A], b: Kind[B], c: Kind[C], d: Kind[D], /, *, without: Kinds = ()
    ) -> Iterator[tuple[A, B, C, D]]: ...
    @overload
    def query(
        self, a: Kind[A], b: Kind[B], c: Kind[C], d: Kind[D], e: Kind[E], /, *, without: Kinds = ()
    ) -> Iterator[tuple[A, B, C, D, E]]: ...
    @overload
    def query(
        self,
        a: Kind[A],
        b: Kind[B],
        c: Kind[C],
        d: Kind[D],
        e: Kind[E],
        f: Kind[F],
        /,
        *,
        without: Kinds = (),
    ) -> Iterator[tuple[A, B, C, D, E, F]]: ...
    @overload
    def query(self, *components: type, without: Kinds = ()) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *components: type, without: Kinds = ()) -> Iterator[tuple[Any, ...]]:
        """For each block of entities that have all of `components`, a tuple of array views of them.

        `Entity` among them gives the `Block` itself. `without` is a component, or several, to leave out.
        With a plain component, it yields each entity or group that has it.
        """
        return query(self._store, components, without)

    @property
    def templates(self) -> Mapping[str, dict[str, Any]]:
        """A copy of each template's keys, by its name."""
        return copy.deepcopy(self._store.resource(Templates).named)

    def add_template(self, name: str, /, **keys: object) -> None:
        """Keep `keys` for `spawn_from`: those of a scene's ``[templates.NAME]``."""
        self._store.resource(Templates).add(name, keys)

    def spawn_from(self, template: str, /, *components: object, **keys: object) -> Any:
        """Spawn what `template` describes, with `keys` in place of its own. A `count` makes a `Group`."""
        return spawn_described(self._store, self._store.resource(Templates).fill(template, keys), *components)

    @property
    def events(self) -> Sequence[Event]:
        """The last step's events in time order, ties in spawn order. Calls between steps join the next."""
        return self._store.resource(EventSystem).last

    @overload
    def on(
        self,
        kind: str,
        handler: Handler,
        *,
        name: str | None = None,
        action: str | None = None,
        target: Entity | Group | None = None,
    ) -> Handler: ...
    @overload
    def on(
        self,
        kind: str,
        handler: None = None,
        *,
        name: str | None = None,
        action: str | None = None,
        target: Entity | Group | None = None,
    ) -> Callable[[Handler], Handler]: ...
    def on(
        self,
        kind: str,
        handler: Callable[[Event], object] | None = None,
        *,
        name: str | None = None,
        action: str | None = None,
        target: Entity | Group | None = None,
    ) -> Any:
        """Call ``handler(event)`` for each event of `kind`, at the end of the step.

        With no handler, it is a decorator. `name`, `action` and `target` keep only the events that match.
        A handler may play, spawn and despawn.
        """
        return self._store.resource(EventSystem).on(kind, handler, name, action, target)

    def off(self, handler: Callable[[Event], object]) -> None:
        """Stop calling `handler`, for every kind that it was given for."""
        self._store.resource(EventSystem).off(handler)

    def send(
        self,
        kind: str,
        target: Entity | Block | None = None,
        *,
        name: str | None = None,
        position: Coordinates | None = None,
        other: Entity | None = None,
        where: Where = True,
    ) -> None:
        """Send an event of a plugin's `kind` about `target`, the members that `where` picks, or nothing.

        It belongs to the step under way, or else the next. `position` is by default the entity's own.
        """
        self._store.resource(EventSystem).send(kind, target, name, position, other, where)

    def enable_events(self, *kinds: str, enabled: bool = True) -> None:
        """Also collect events of these `kinds`, such as "expired". A handler does this for its own kind."""
        self._store.resource(Reports).enable(kinds, enabled)

    def event_positions(
        self, kind: str, name: str | None = None, *, target: Entity | Group | None = None
    ) -> np.ndarray:
        """Where the last step's events of `kind` happened, in their order: a row of world pixels each."""
        return self._store.resource(EventSystem).positions(kind, name, target)

    def forward_events(self, enabled: bool = True) -> None:
        """Also send each event to ``esper.dispatch_event(event.kind, event)`` in this world's context."""
        self._store.resource(EventSystem).forwarding = enabled

    def attach(
        self,
        child: Entity | Group,
        parent: Parent,
        *,
        offset: Coordinates | None = None,
        socket: str | None = None,
        upright: bool = False,
        where: Where = True,
    ) -> None:
        """Make `child`, or the members that `where` picks, follow `parent` and be despawned with it.

        `parent` is an entity or its name; or, with one parent for each child, a group or ``(group, where)``.
        The child stays as it is seen, unless `offset` (pixels) or `socket` (a point of the parent's frame) is
        given: then it goes there, and its rotation, scale and flips become local.
        """
        plugins.hierarchy.attach(self._store, child, parent, offset, socket, upright, where)

    def detach(self, child: Entity | Group, *, where: Where = True) -> None:
        """Free `child`, or the members that `where` picks, from its parent. It stays where it is seen."""
        plugins.hierarchy.detach(self._store, child, where)

    def children(self, parent: Entity) -> list[Entity]:
        """The entities that are attached to `parent` itself, in spawn order."""
        return plugins.hierarchy.children(self._store, parent)

    def tween(
        self,
        target: Entity | Block | Tweenable,
        property: Property,
        *,
        where: Where = True,
        **keys: Unpack[declared.TweenKeywords],
    ) -> Wait:
        """Change a numeric field of `target` over time: a keyword such as "position", or a `Field`.

        `target` is an entity, a group, a camera, the lighting, or a resource of a game's own plugin.
        Keys: `to` (and `start`) or `by`; `duration` and `delay` in seconds; `easing`; `mode` (once, loop
        or pingpong); `repeat`; and `phase`. Numbers may be ranges, or be given for each member or each
        one picked. A script can yield what it returns.
        """
        if isinstance(target, Tweenable):
            self._tweens_of(target, where).tween(property, keys)
            return plugins.scripts.Until(lambda: not self.tweening(target, property))
        plugins.tweens.tween(self._store, target, property, where, keys)
        return plugins.scripts.ActivityWait(target, property, where)

    def stop_tweens(
        self, target: Entity | Block | Tweenable, property: Property | None = None, *, where: Where = True
    ) -> None:
        """End the tweens of `target` on `property`, or on all, leaving the values as they are."""
        if isinstance(target, Tweenable):
            self._tweens_of(target, where).has(property, stop=True)
        else:
            plugins.tweens.stop_tweens(self._store, target, property, where)

    @overload
    def tweening(self, target: Entity | Tweenable, property: Property | None = None) -> bool: ...
    @overload
    def tweening(self, target: Block, property: Property | None = None) -> Mask: ...
    def tweening(self, target: Entity | Block | Tweenable, property: Property | None = None) -> Any:
        """Whether `target` has a tween, running or waiting, on `property` or on any. A group gives a mask."""
        if isinstance(target, Tweenable):
            return self._tweens_of(target).has(property)
        return plugins.tweens.tweening(self._store, target, property)

    def _tweens_of(self, target: Tweenable, where: Where = True) -> Any:
        if where is not True:
            raise InvalidValueError("it goes with a group only", key=("where",))
        return plugins.tweens.tweens_of(self._store, target)

    def after(
        self, seconds: Seconds, name: str, *, target: Entity | Block | None = None, where: Where = True
    ) -> None:
        """Send a "timer" event called `name` after `seconds` of world time.

        With a `target`, the timer belongs to that entity and ends when it is despawned. Each member of a
        group gets its own.
        """
        plugins.timers.start(self._store, target, where, name=name, after=seconds)

    def every(
        self,
        seconds: Seconds,
        name: str,
        *,
        target: Entity | Block | None = None,
        where: Where = True,
        after: Seconds | None = None,
        repeat: Numbers | Keyed | None = None,
    ) -> None:
        """Send a "timer" event called `name` every `seconds`, for ever or `repeat` times.

        `after` is the wait before the first. `target` is as for `World.after`.
        """
        plugins.timers.start(self._store, target, where, name=name, every=seconds, after=after, repeat=repeat)

    def cancel_timers(
        self, name: str | None = None, *, target: Entity | Block | None = None, where: Where = True
    ) -> None:
        """End the timers called `name`, or all; with a `target`, only those of its own."""
        plugins.timers.cancel(self._store, name, target, where)

    def time_left(self, name: str, *, target: Entity | Block | None = None) -> Any:
        """Seconds until a timer called `name` next fires, or infinity. A group gives an array."""
        return plugins.timers.time_left(self._store, name, target)

    def start(
        self,
        script: Callable[..., object] | Iterator[object],
        /,
        *args: object,
        target: Entity | None = None,
        restart: bool = False,
        **keywords: object,
    ) -> Script:
        """Run the generator ``script(world, *args, **keywords)`` inside steps, from each `yield` to the next.

        It ends when `target` is despawned. While it runs, the world cannot be saved, unless it has `restart`:
        then it begins again after a load.
        """
        return self._store.resource(plugins.scripts.Scripts).start(script, args, keywords, target, restart)

    @property
    def scripts(self) -> list[Script]:
        """The scripts that are running, oldest first."""
        return self._store.resource(plugins.scripts.Scripts).running

    def say(
        self,
        text: str | Sequence[str],
        *,
        choices: Sequence[str] | None = None,
        speaker: str | None = None,
        portrait: str | None = None,
        **style: Unpack[declared.DialogueKeywords],
    ) -> Speech:
        """Show `text`, or a list of pages, in a box that has the player's keys until it has been read.

        `portrait` names a sprite, and `style` has the keys of a scene's ``[dialogue]``. A script that yields
        the result is given the player's choice.
        """
        keys = {**style, "choices": choices, "speaker": speaker, "portrait": portrait}
        return self._store.resource(plugins.dialogue.Dialogue).say(text, keys)

    @property
    def speech(self) -> Speech | None:
        """The box of `say` that is open."""
        return self._store.resource(plugins.dialogue.Dialogue).speech

    def style_dialogue(self, **style: Unpack[declared.DialogueKeywords]) -> None:
        """Set keys of a scene's ``[dialogue]`` for later boxes of `say`; None is the default."""
        self._store.resource(plugins.dialogue.Dialogue).set_style(style)

    def watch(
        self,
        a: Targets,
        b: Targets | None = None,
        *,
        name: str | None = None,
        box_a: str | None = None,
        box_b: str | None = None,
        radius_a: Real | None = None,
        radius_b: Real | None = None,
    ) -> None:
        """Send an "entered" event when an entity of `a` begins to overlap one of `b`, and "exited" after.

        The events are called `name`. Their `entity` belongs to `a`, and their `other` to `b`. Later members
        of a group are watched too. Shapes are as for `overlaps`.
        """
        keys = {"name": name, "box_a": box_a, "box_b": box_b, "radius_a": radius_a, "radius_b": radius_b}
        self._store.resource(plugins.triggers.Triggers).watch(a, b, keys)

    def unwatch(self, name: str | None = None) -> None:
        """End the watches called `name`, or all, with no further events."""
        self._store.resource(plugins.triggers.Triggers).unwatch(name)

    def emit(
        self, emitter: Entity | Block, count: int = 1, *, at: Places | None = None, where: Where = True
    ) -> None:
        """Make `count` particles now from `emitter`, or from each member that `where` picks.

        With `at`, a point or points, one emitter makes them at each of those and not at its own position.
        """
        plugins.emitters.emit(self._store, emitter, count, at, where)

    def overlaps(
        self,
        a: Targets,
        b: Targets | None = None,
        *,
        box_a: str | None = None,
        box_b: str | None = None,
        radius_a: Numbers | None = None,
        radius_b: Numbers | None = None,
        where_a: Where = True,
        where_b: Where = True,
        exact: bool = True,
    ) -> Pairs:
        """The overlapping pairs, as indices into `a` and `b` (0 for an entity); with no `b`, those in `a`.

        A side's shape is its body box, its frame's box of that name, or a circle of that radius in pixels
        about its position. A turned box counts as it is drawn; with `exact=False`, as the upright box round
        it. Touching is not overlapping. A list of entities and groups is numbered end to end.
        """
        return plugins.spatial.overlaps(
            self._store, a, b, box_a, box_b, radius_a, radius_b, where_a, where_b, exact
        )

    @overload
    def within(
        self, group: Targets, point: Entity | Point, radius: Numbers, *, where: Where = True
    ) -> Indices: ...
    @overload
    def within(
        self, group: Targets, point: Many | Points, radius: Numbers, *, where: Where = True
    ) -> Pairs: ...
    @overload
    def within(self, group: Targets, point: np.ndarray, radius: Numbers, *, where: Where = True) -> Any: ...
    def within(self, group: Targets, point: Places | Many, radius: Numbers, *, where: Where = True) -> Any:
        """The sorted indices of the members whose positions are at most `radius` pixels from `point`.

        The result is true if there are any. For many points, with one radius or one each, it gives pairs:
        indices of points, and of members. An entity or group may stand for its positions, and then none finds
        itself.
        """
        return plugins.spatial.within(self._store, group, point, radius, where)

    @overload
    def nearest(
        self, group: Targets, point: Entity | Point, *, radius: Real | None = None, where: Where = True
    ) -> int | None: ...
    @overload
    def nearest(
        self, group: Targets, point: Many | Points, *, radius: Real | None = None, where: Where = True
    ) -> Indices: ...
    @overload
    def nearest(
        self, group: Targets, point: np.ndarray, *, radius: Real | None = None, where: Where = True
    ) -> Any: ...
    @overload
    def nearest(
        self, group: Targets, point: Places | Many, *, radius: Real | None = None, where: Where = True, k: int
    ) -> Indices: ...
    def nearest(
        self,
        group: Targets,
        point: Places | Many,
        *,
        radius: Real | None = None,
        where: Where = True,
        k: int | None = None,
    ) -> Any:
        """The index of the member whose position is nearest to `point`, and within `radius` pixels if given.

        Ties go to the lowest index, and it is None if there is none. Many points give an array, with
        `NOBODY` for none, which is negative and which numpy refuses as an index. An entity or group may stand
        for its positions, and then none finds itself. With `k`, it gives up to so many indices, nearest
        first; for many points, a row of `k` for each, filled up with `NOBODY`.
        """
        return plugins.spatial.nearest(self._store, group, point, radius, where, k)  # type: ignore[arg-type]

    def pick(
        self, point: Entity | Point | np.ndarray, pixels: bool = False, *, among: Targets | None = None
    ) -> Entity | None:
        """The topmost visible entity where the world's `point`, such as ``input.pointer``, is seen; or None.

        It goes by each frame's rectangle, or with `pixels` by the art that is not transparent. `among` is an
        entity or group, or a list of them, to choose from.
        """
        return plugins.spatial.pick(self._store, point, pixels, among)

    @property
    def maps(self) -> Mapping[str, TileMap]:
        """The maps, by name, in the order that they were added."""
        records = self._store.resource(plugins.tilemap.Maps).records
        return Named(
            "map", {record["name"]: plugins.tilemap.TileMap(self._store, record) for record in records}
        )

    def add_map(
        self, source: str | os.PathLike[str] | Location, **options: Unpack[declared.MapKeywords]
    ) -> TileMap:
        """Add a Tiled map: its layers, tiles, images and objects. If that fails, none is added.

        `options` are the keys of ``[[maps]]``: `name`, `position`, `order`, `solid`, `one_way`, `shapes`,
        `spawn`, `y_sort` and `background`.
        """
        return plugins.tilemap.add_map(self._store, source, options)

    @property
    def grids(self) -> Mapping[str, SolidGrid]:
        """The grids of `add_grid`, by name."""
        names = self._store.resource(plugins.solids.ArrayGrids).named
        return Named("grid", {name: plugins.solids.SolidGrid(self._store, name) for name in names})

    def add_grid(
        self, cells: Cells, cell_size: Numbers = 16, **options: Unpack[declared.GridKeywords]
    ) -> SolidGrid:
        """Add solid cells of `cell_size` pixels, from booleans by [row, column] or strings of "#" and ".".

        `options` are `position` (of its top left corner), `name`, `one_way` and `solid_kind`.
        """
        return self._store.resource(plugins.solids.ArrayGrids).add(cells, {**options, "cell_size": cell_size})

    @overload
    def solid_at(self, point: Entity | Point, *, one_way: bool = False) -> bool: ...
    @overload
    def solid_at(self, point: Many | Points, *, one_way: bool = False) -> Mask: ...
    @overload
    def solid_at(self, point: np.ndarray, *, one_way: bool = False) -> Any: ...
    def solid_at(self, point: Places | Many, *, one_way: bool = False) -> Any:
        """Whether a world point, or each of an array of them, is in a solid; or in a `one_way` one too."""
        return plugins.solids.solid_at(self._store, point, one_way)

    def raycast(
        self,
        starts: Places,
        ends: Places,
        among: Targets | None = None,
        *,
        box: str | None = None,
        radius: Numbers | None = None,
        where: Where = True,
        solids: bool = True,
        one_way: bool = False,
        passes: str | Sequence[str] = (),
    ) -> RayHits:
        """What the line from each start to its end hits first: one of the `solids`, or a member of `among`.

        An entity or group may stand for its positions. A ray is not blocked by the entity that it starts
        from, nor by the one that it goes to. A member is its turned body box, its `box`, or a circle of
        `radius`. With `one_way`, platforms count. It goes through solids whose `solid_kind` is in `passes`.
        """
        return plugins.solids.raycast(
            self._store, starts, ends, among, box, radius, where, solids, one_way, passes
        )

    def move(self, target: Entity | Block, by: Coordinates) -> Hits:
        """Move an entity or a group `by` so many pixels now, sliding its body box along any solids.

        `by` is x and y, or for a group also a pair for each member.
        """
        return plugins.solids.move(self._store, target, by)

    def knock(self, target: Targets, velocity: Coordinates, seconds: Real, *, where: Where = True) -> None:
        """Move `target` at `velocity`, in pixels a second, for `seconds`, whatever steers it meanwhile.

        `velocity` is x and y, or a pair for each member. Solids still stop a body, and gravity still pulls.
        """
        plugins.solids.knock(self._store, target, velocity, seconds, where)

    def flow_field(
        self,
        goal: Goal,
        *,
        costs: Costs | None = None,
        clearance: Real = 0,
        passes: str | Sequence[str] = (),
        name: str | None = None,
    ) -> FlowField:
        """The paths round solids to `goal`: a point, an entity, a group or its name, or several of those.

        Each body gets a path that it fits through. `costs` has a factor for each cell, by [row, column].
        Paths keep `clearance` pixels from walls, and go through the kinds of solid in `passes`. With a `name`
        it is state, and entities with that `flow` follow it.
        """
        return plugins.crowds.flow_field(self._store, goal, costs, clearance, name, passes)

    @property
    def flow_fields(self) -> Mapping[str, FlowField]:
        """The flow fields that have names."""
        return Named("flow field", dict(self._store.resource(plugins.crowds.FlowFields).named))

    def find_path(
        self,
        start: Entity | Point | np.ndarray,
        goal: Goal,
        *,
        costs: Costs | None = None,
        clearance: Real = 0,
        passes: str | Sequence[str] = (),
        partial: bool = False,
    ) -> np.ndarray | None:
        """The points from `start` to `goal`, both included, or None with no path. See `flow_field`.

        With `partial`, a path that cannot get there ends at the nearest point that can be reached.
        """
        return plugins.crowds.flow_field(self._store, goal, costs, clearance, None, passes).path(
            start, partial=partial
        )

    @property
    def input(self) -> Input:
        """Keys, mouse buttons and the pointer, under the names of actions."""
        return plugins.input.Input(self._store)

    def quit(self) -> None:
        """Make `es.run` close its window and return, after this step."""
        self._store.resource(plugins.input.InputState).quitting = True

    def record_input(self, path: str | os.PathLike[str]) -> AbstractContextManager[None]:
        """A context whose input and steps are written to `path` when it ends, even by an exception."""
        return plugins.input.record_input(self, path)

    def replay_input(self, path: str | os.PathLike[str]) -> bool | None:
        """Take the steps of a recording, with its input, from the state in which it was begun.

        Returns whether that ended in the recorded state hash, and warns if it did not. It returns None if
        the recording has no hash to compare, or has that of an earlier release.
        """
        return plugins.input.replay_input(self, path)

    @cached_property
    def _camera(self) -> Camera:
        return stage.camera.Camera(self._store)

    @property
    def camera(self) -> Camera:
        """Which part of the world is seen."""
        return self._camera

    @property
    def views(self) -> Mapping[str, Camera]:
        """The cameras of `add_view`, by name."""
        named = self._store.resource(stage.camera.Views).named
        return Named("view", {name: stage.camera.Camera(self._store, each) for name, each in named.items()})

    def add_view(self, name: str, rect: Items[Real], **keys: Unpack[declared.ViewKeywords]) -> Camera:
        """Add a camera that is drawn in `rect`: x, y, width and height in the window's logical pixels.

        `keys` are those of `Camera.set`, such as `zoom`, `follow` and `layers`.
        """
        return stage.camera.add_view(self._store, name, {**keys, "rect": rect})

    @property
    def lighting(self) -> Lighting:
        """The ambient colour, and the layers that light falls on."""
        return plugins.lights.Lighting(self._store)

    @property
    def materials(self) -> Mapping[str, Shader]:
        """The materials, by name."""
        materials = self._store.resource(plugins.shaders.Materials)
        return Named("material", {name: plugins.shaders.Shader(materials, name) for name in materials.named})

    def add_material(
        self,
        name: str,
        source: str | os.PathLike[str] | None = None,
        **keys: Unpack[declared.MaterialKeywords],
    ) -> Shader:
        """Add GLSL that colours the sprites whose `material` is `name`: the file `source`, or `code`.

        It defines ``vec4 shade(vec2 uv)``. `uniforms` gives values, and `inputs` a field for each ``in``.
        """
        return self._store.resource(plugins.shaders.Materials).add(name, {**keys, "source": source})

    @property
    def effects(self) -> Mapping[str, Shader]:
        """The effects by name, in the order that they are applied."""
        effects = self._store.resource(plugins.shaders.Effects)
        return Named("effect", {name: plugins.shaders.Shader(effects, name) for name in effects.named})

    def add_effect(
        self, name: str, source: str | os.PathLike[str] | None = None, **keys: Unpack[declared.EffectKeywords]
    ) -> Shader:
        """Add GLSL that changes the whole picture. It is given as a material is, but has no inputs."""
        return self._store.resource(plugins.shaders.Effects).add(name, {**keys, "source": source})

    @property
    def audio(self) -> Audio:
        """Sounds and music."""
        return plugins.audio.Audio(self._store)

    def menu(self, name: str) -> Menu:
        """The menu called `name`."""
        return plugins.menus.Menu(self._store, name)

    def add_menu(self, name: str, /, **keys: Unpack[declared.MenuKeywords]) -> Menu:
        """Show a menu. `keys` are those of a scene's ``[menus.NAME]``, such as `items`."""
        return plugins.menus.add_menu(self._store, name, keys)

    @property
    def display(self) -> Display:
        """How the view is shown in a window."""
        return stage.display.Display(self._store)

    @property
    def fonts(self) -> Mapping[str, Font]:
        """The fonts by name, among them "default"."""
        fonts = self._store.resource(plugins.text.Fonts)
        return MappingProxyType({"default": fonts.get("default"), **fonts.named})

    def add_font(self, name: str, font: Font) -> Font:
        """Make a font from `load_font` available under `name`. "default" replaces the built-in one."""
        return self._store.resource(plugins.text.Fonts).add(name, font)

    @property
    def canvases(self) -> Mapping[str, Canvas]:
        """The canvases, by name."""
        canvases = self._store.resource(plugins.canvas.Canvases)
        return MappingProxyType({name: plugins.canvas.Canvas(canvases, name) for name in canvases.names()})

    def add_canvas(
        self,
        name: str,
        size: tuple[int, int] | None = None,
        *,
        source: Picture | None = None,
        frame: str | int = 0,
        color: Color = "transparent",
        **options: Unpack[declared.CanvasKeywords],
    ) -> Canvas:
        """Add a sprite called `name` that can be painted on.

        It starts as `size` pixels of `color`, or as a `frame` of `source`: a sprite, its name or an image.
        The options are `anchor` and `filter`.
        """
        keys = {**options} if size is None else {**options, "size": size}
        return self._store.resource(plugins.canvas.Canvases).add(name, source, frame, color, keys)

    def draw_sprite(self, sprite: str, position: Places, **options: Unpack[declared.DrawKeywords]) -> None:
        """Draw a frame of `sprite` once, with no entity, at `position` or at each of an array of them.

        `options` are those of `Transform` and `SpriteRef`. Called from a system, it shows until the next
        step; called outside a step, in the next frame that is drawn. With `on`, an entity or a group,
        `position` is an offset from where each is drawn; or it may itself be the entity or group.
        """
        self._store.resource(plugins.one_offs.OneOffs).add(sprite, position, options, is_text=False)  # type: ignore[arg-type]

    def draw_text(self, text: object, position: Places, **options: Unpack[declared.DrawTextKeywords]) -> None:
        """Draw `text` once, as `draw_sprite` does a sprite. The options also include those of `Text`."""
        self._store.resource(plugins.one_offs.OneOffs).add(text, position, options, is_text=True)  # type: ignore[arg-type]

    def draw_rect(self, rect: Rects, *, width: Numbers = 0, **options: Unpack[declared.DrawKeywords]) -> None:
        """Draw (x, y, width, height) once, as `draw_sprite` does a sprite: filled, or an edge `width` wide.

        Any of the four may be an array, or `rect` an array of rows. An entity or a group gives body boxes.
        """
        plugins.one_offs.draw_rect(self._store, rect, width, options)  # type: ignore[arg-type]

    def draw_circle(
        self, center: Places, radius: Numbers, *, width: Numbers = 0, **options: Unpack[declared.DrawKeywords]
    ) -> None:
        """Draw a circle of `radius` pixels once, or one for each centre, as `draw_rect` does a rectangle."""
        plugins.one_offs.draw_circle(self._store, center, radius, width, options)  # type: ignore[arg-type]

    def draw_line(
        self, start: Places, end: Places, *, width: Numbers = 1, **options: Unpack[declared.DrawKeywords]
    ) -> None:
        """Draw a line `width` pixels thick once, or one for each pair of points, entities or members."""
        plugins.one_offs.draw_line(self._store, start, end, width, options)  # type: ignore[arg-type]

    def draw_polyline(
        self,
        points: Places,
        *,
        width: Real = 1,
        closed: bool = False,
        **options: Unpack[declared.DrawKeywords],
    ) -> None:
        """Draw one line, `width` pixels thick, through some points or a group's members, with round joints.

        `closed` takes it back to the first. Options: color, alpha, blend, layer, on, visible and material.
        """
        plugins.one_offs.draw_polyline(self._store, points, width, closed, options)  # type: ignore[arg-type]

    def render(
        self,
        backend: str = "auto",
        *,
        scale: int = 1,
        background: Color | None = None,
        stats: bool = False,
        boxes: bool = False,
    ) -> Image.Image:
        """The view as an RGBA image, with no window. `backend` is "gl", "software" or "auto".

        `scale` draws it as a window so many times larger would. `background` takes the place of the world's.
        `stats` and `boxes` switch on the two overlays.
        """
        from PIL import Image

        from ecs_sprites.render.pictures import picture

        pixels = picture(self, backend, scale, background, show_stats=stats, show_boxes=boxes)
        return Image.fromarray(pixels).copy()  # or it could not be written to

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        from ecs_sprites.assets.images import png_bytes

        return png_bytes(self.render("software"))

    def render_array(
        self, backend: str = "auto", *, scale: int = 1, background: Color | None = None
    ) -> np.ndarray:
        """The picture that `render` gives, as height x width x 4 bytes."""
        from ecs_sprites.render.pictures import picture

        return picture(self, backend, scale, background)

    def render_views(
        self,
        centres: Places,
        size: tuple[int, int] = (84, 84),
        backend: str = "auto",
        *,
        zoom: Real = 1,
        layers: Sequence[str | int] | None = None,
        background: Color | None = None,
    ) -> np.ndarray:
        """A picture of `size` pixels about each of `centres`, as n x height x width x 4 bytes.

        `centres` is world points, an entity or a group. `layers` is by default all but the HUD.
        """
        from ecs_sprites.render.pictures import many_pictures

        return many_pictures(self, centres, size, backend, zoom, layers, background)

    def render_owners(self, min_alpha: int = 128) -> Owners:
        """Which entity owns each pixel of the view: the topmost whose alpha there is at least `min_alpha`."""
        from ecs_sprites.render.owners import find_owners

        return find_owners(self, min_alpha)

    def snapshot(self) -> Snapshot:
        """A copy of all entities and components, the clock, the random state, the camera and the rest."""
        with one_moment(self._store):
            return take_snapshot(self._store)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to `snapshot`. Handles to what it holds work again; those to later entities stay dead."""
        from ecs_sprites.state.matching import restore_any

        if not isinstance(snapshot, Snapshot):
            raise InvalidValueError(f"expected what snapshot() returned, got {snapshot!r}")
        with one_moment(self._store):
            restore_any(self._store, snapshot)

    def state_hash(self) -> str:
        """A hexadecimal digest of the state, the same in any process for the same scene, seed and calls."""
        from ecs_sprites.state.hashing import state_hash

        with one_moment(self._store):
            return state_hash(self._store)

    @property
    def can_save(self) -> bool:
        """False while a script is running that a save could not hold."""
        return can_save(self._store)

    def save(
        self, path: str | os.PathLike[str], *, version: int | str | None = None, art: bool = True
    ) -> None:
        """Write the state to one file, for `load_world` or `load`. `version` is for `saved_version` to read.

        Without `art` the file holds no pixels of sprites or fonts, and only `load` opens it. It
        replaces only a save.
        """
        from ecs_sprites.state.worlds import save_world

        save_world(self, path, version, art)

    def load(
        self, path: str | os.PathLike[str], components: Iterable[type] = (), *, keep: Iterable[str] = ()
    ) -> None:
        """Take the state of a saved world, matched by name.

        This world keeps its art, its code, the player's bindings, and what an update to the game has added.
        `components` are the user's classes that the file holds, beyond those that this world has now. `keep`
        names parts to leave as they are: "input", "display", "templates" or "random".
        """
        from ecs_sprites.state.worlds import load_into

        load_into(self, path, components, keep)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        from ecs_sprites.state.copies import copy_world

        return copy_world(self, memo)

    def __reduce__(self) -> tuple[Any, ...]:
        from ecs_sprites.state.copies import reduce_world

        return reduce_world(self)

    def __setstate__(self, code: Any) -> None:
        from ecs_sprites.state.copies import give_code

        give_code(self, code)
