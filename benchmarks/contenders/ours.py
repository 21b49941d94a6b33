"""ecs_sprites."""

from __future__ import annotations

import base64
import math
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from pyglet import gl

import ecs_sprites as es
from benchmarks import workloads as work
from benchmarks.contenders.base import Scene, gl_pixels, gl_window
from ecs_sprites.app.painter import Painter
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.tracks import Queues
from ecs_sprites.plugins.motion import MotionSystem
from ecs_sprites.render import RenderSystem
from ecs_sprites.timebase import ticks_nearest

SIZE = (work.WIDTH, work.HEIGHT)


def open_window() -> Any:
    return gl_window()


def new_world() -> es.World:
    world = es.World(SIZE)
    fly = {"frames": list(range(work.FRAMES)), "fps": work.FPS}
    world.add_sprite("moth", es.load_sprite(work.art(), actions={"fly": fly}))
    return world


def spawn_swarm(world: es.World, start: tuple[np.ndarray, ...]) -> es.Group:
    position, velocity, phase = start
    return world.spawn_many(
        "moth", len(phase), position=position, velocity=velocity, phase=phase, edges="wrap"
    )


class Drawn(Scene):
    def __init__(self, world: es.World) -> None:
        self.world, self.renderer = world, RenderSystem(world)

    def update(self) -> None:
        self.world.step(work.DT)
        self.renderer.pack()

    def draw(self) -> None:
        self.renderer.draw(SIZE, clear=True)
        gl.glFinish()


class Swarm(Drawn):
    def __init__(self, count: int) -> None:
        super().__init__(new_world())
        self.group = spawn_swarm(self.world, work.swarm_start(count))

    def check(self, steps: int) -> dict[str, Any]:
        work.check_picture(gl_pixels(), len(self.group))
        work.check_swarm(len(self.group), steps, self.group.transform.position, self.group.sprite_ref.frame)
        return {}


class UndrawnSwarm(Swarm):
    """The swarm, uploaded but not drawn: software GL holds memory of its own for the triangles of a draw."""

    def draw(self) -> None:
        pass

    def check(self, steps: int) -> dict[str, Any]:
        super().draw()
        return super().check(steps)


class WindowSwarm(Swarm):
    """The swarm as `es.run` draws it (with no GPU, by the rasteriser), to the end of the flip."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.painter = Painter("auto")
        self.renderer = self.painter.system(self.world)

    def paint(self) -> None:
        self.renderer.draw(SIZE, clear=True)
        self.painter.finish()

    def draw(self) -> None:
        self.paint()
        gl.current_context.flip()
        gl.glFinish()

    def check(self, steps: int) -> dict[str, Any]:
        self.paint()  # a flip may leave anything in the buffer that is read
        return super().check(steps)


class FullSwarm(Swarm):
    """The swarm again, to run in turn with the stripped one."""


class StrippedSwarm(Swarm):
    """The swarm in a world with only motion and bare frame timers, to show what unused features cost."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        store = self.world._store
        store.link.processors[1:] = [store.resource(MotionSystem)]
        self.world.add_system(self.run_timers)
        self.timers, self.now = store.resource(Playback).timers, 0
        self.tables, self.pairs = store.tables_with(es.Animator), store.resource(Queues).pairs

    def run_timers(self, world: es.World, dt: float) -> None:
        self.now += ticks_nearest(dt)
        self.timers.advance(self.tables, self.now, self.pairs, ())
        self.timers.take_notes()


class Lone(Drawn):
    def __init__(self, count: int) -> None:
        super().__init__(new_world())
        self.entities = [
            self.world.spawn("moth", position=position, velocity=velocity, phase=phase, edges="wrap")
            for position, velocity, phase in zip(*work.swarm_start(count), strict=True)
        ]

    def check(self, steps: int) -> dict[str, Any]:
        entities = self.entities
        work.check_picture(gl_pixels(), len(entities))
        frames = [entity.sprite_ref.frame for entity in entities]
        work.check_swarm(len(entities), steps, [entity.transform.position for entity in entities], frames)
        return {}


class Groups(Drawn):
    """The swarm in groups of ten."""

    def __init__(self, count: int) -> None:
        super().__init__(new_world())
        parts = (np.split(each, range(10, count, 10)) for each in work.swarm_start(count))
        self.groups = [spawn_swarm(self.world, start) for start in zip(*parts, strict=True)]

    def check(self, steps: int) -> dict[str, Any]:
        position = np.concatenate([group.transform.position for group in self.groups])
        work.check_picture(gl_pixels(), len(position))
        work.check_swarm(
            len(position), steps, position, np.concatenate([g.sprite_ref.frame for g in self.groups])
        )
        return {}


class Script(Drawn):
    def __init__(self, count: int) -> None:
        super().__init__(world := es.World(SIZE))
        actions = {name: {"frames": list(each), "fps": work.FPS} for name, each in work.HORDE_ACTIONS.items()}
        world.add_sprite("moth", es.load_sprite(work.art(), actions=actions))
        self.entities, self.touching = self.spawn(work.script_start(count)), 0
        world.add_system(self.script)

    def spawn(self, rows: list[list[float]]) -> list[tuple[es.Entity, float, float]]:
        return [(self.world.spawn("moth", position=(x, y)), vx, vy) for x, y, vx, vy in rows]

    def prepare(self) -> None:
        self.gone, self.born, self.pairs = work.script_step(self.world.steps, len(self.entities))

    def script(self, world: es.World, dt: float) -> None:
        entities, (width, height) = self.entities, SIZE
        for place in self.gone:
            entities.pop(place)[0].despawn()
        entities += self.spawn(self.born)
        for entity, vx, vy in entities:
            x, y = entity.transform.position
            entity.transform.position = ((x + vx) % width, (y + vy) % height)
            entity.animator.play("attack" if x % 200 < 100 else "walk")
        for one, other in self.pairs:
            self.touching += bool(world.overlaps(entities[one][0], entities[other][0]))

    def check(self, steps: int) -> dict[str, Any]:
        work.check_picture(gl_pixels(), len(self.entities))
        x = sum(entity.transform.position.x for entity, _, _ in self.entities)
        frames = sum(entity.sprite_ref.frame for entity, _, _ in self.entities)
        return {"x": x, "frames": frames, "touching": self.touching}


class Siege(Drawn):
    """Bodies that follow a flow field to a moving goal among walls, keep apart and are sorted by y."""

    RADIUS, PACE, WARM_UP = 5, 40, 120

    def __init__(self, count: int) -> None:
        super().__init__(world := es.World(SIZE))
        walls, self.start = work.siege_start(count)
        walk = {"frames": list(range(work.FRAMES)), "fps": work.FPS}
        world.add_sprite("enemy", es.load_sprite(work.art(), actions={"walk": walk}, body=(4, 4, 8, 8)))
        world.add_layer("ground", y_sort=True)
        world.add_grid(walls, work.SIDE)
        self.middle = len(walls) // 24 * 12 * work.SIDE + work.SIDE / 2
        world.camera.position = (self.middle, self.middle)
        self.goal = world.spawn(name="goal")
        self.field = world.flow_field(self.goal, name="siege")
        self.bodies = world.spawn_many(
            "enemy",
            count,
            position=self.start,
            phase={"min": 0, "max": 1},
            layer="ground",
            collide="slide",
            separation=self.RADIUS,
            flow="siege",
            flow_speed=self.PACE,
        )
        world.add_system(self.move_goal)
        for _ in range(self.WARM_UP):  # until they crowd at the corners
            world.step(work.DT)

    def move_goal(self, world: es.World, dt: float) -> None:
        self.goal.transform.position = (self.middle + 150 * math.sin(world.time), self.middle)

    def check(self, steps: int) -> dict[str, Any]:
        world, bodies = self.world, self.bodies
        position = bodies.transform.position
        if world.solid_at((bodies.corners() * 0.99 + position[:, None] * 0.01).reshape(-1, 2)).any():
            raise SystemExit("a body is in a wall")
        gain = np.median(self.field.distance(self.start) - self.field.distance(bodies))
        if not gain > self.PACE * self.WARM_UP * work.DT / 4:
            raise SystemExit(f"the bodies have come only {gain:.0f} px nearer to the goal")
        gaps = np.hypot(*(position[world.nearest(bodies, bodies)] - position).T)
        if np.mean(gaps < self.RADIUS) > 0.02:
            raise SystemExit(f"{np.mean(gaps < self.RADIUS):.1%} of the bodies overlap by more than half")
        if gl_pixels()[..., :3].any(axis=-1).mean() < 0.05 * min(len(bodies) / 3000, 1):
            raise SystemExit("the picture is nearly empty")
        return {}


class Horde(Drawn):
    def __init__(self, count: int) -> None:
        super().__init__(world := es.World(SIZE))
        actions: dict[str, Any] = {
            name: {"frames": list(frames), "fps": work.FPS} for name, frames in work.HORDE_ACTIONS.items()
        }
        actions["attack"]["markers"] = {"hit": work.HIT_PLACE}
        world.add_sprite("enemy", es.load_sprite(work.art(), actions=actions))
        world.add_sprite("shot", es.load_sprite(work.shot_art()))
        world.add_layer("ground", y_sort=True)
        position, _, phase = work.swarm_start(count, work.FIELD)
        self.enemies = world.spawn_many("enemy", count, position=position, phase=phase, layer="ground")
        position, velocity, _ = work.swarm_start(work.shot_count(count), work.FIELD, 2)
        moving = {"position": position, "velocity": velocity, "edges": "wrap", "bounds": (0, 0, *work.FIELD)}
        self.shots = world.spawn_many("shot", len(position), layer=1, **moving)
        self.count, self.pairs, self.markers = count, 0, 0
        world.add_system(self.chase)

    def prepare(self) -> None:
        self.gone, self.born = work.churn(self.world.steps, self.count)

    def chase(self, world: es.World, dt: float) -> None:
        enemies, animator = self.enemies, self.enemies.animator
        self.markers += len(enemies.events("marker", "hit"))
        enemies.despawn(self.gone)
        enemies.spawn(len(self.born), position=self.born)
        # As complex numbers, x and y are worked on together.
        position = enemies.transform.position.view(np.complex64)[:, 0]
        towards = np.complex64(complex(*work.hero_at(world.steps))) - position
        distance = np.abs(towards)
        position += towards * (work.CHASE_SPEED * dt / np.maximum(distance, 1))
        _, struck = world.overlaps(self.shots, enemies)
        self.pairs += len(struck)
        animator.play("attack", "walk", where=(distance < work.REACH) & animator.playing("walk"))
        animator.play("hurt", "walk", where=struck)

    def check(self, steps: int) -> dict[str, Any]:
        x, y = self.enemies.transform.position.T
        work.check_picture(gl_pixels(), np.count_nonzero((x < work.WIDTH) & (y < work.HEIGHT)))
        markers = self.markers + len(self.enemies.events("marker", "hit"))
        hurt = int(self.enemies.animator.playing("hurt").sum())
        return {
            "enemies": len(x),
            "pairs": self.pairs,
            "markers": markers,
            "hurt": hurt,
            "x": float(x.mean()),
        }


class Position(Scene):
    def __init__(self, count: int) -> None:
        self.count, self.entity = count, new_world().spawn("moth")

    def update(self) -> None:
        entity = self.entity
        for _ in range(self.count):
            x, y = entity.transform.position
            entity.transform.position = (x + 1, y)

    def check(self, steps: int) -> dict[str, Any]:
        return {"x": self.entity.transform.position[0]}


class Spawn(Scene):
    def __init__(self, count: int) -> None:
        self.start = work.swarm_start(count)

    def prepare(self) -> None:
        if hasattr(self, "world"):
            self.world.close()
        self.world = new_world()

    def update(self) -> None:
        self.group = spawn_swarm(self.world, self.start)

    def check(self, steps: int) -> dict[str, Any]:
        work.check_swarm(len(self.start[0]), 0, self.group.transform.position, self.group.sprite_ref.frame)
        return {}


class Step(Scene):
    """The swarm's step alone, to set beside the bare numpy one."""

    def __init__(self, count: int) -> None:
        self.world = new_world()
        self.group = spawn_swarm(self.world, work.swarm_start(count))

    def update(self) -> None:
        self.world.step(work.DT)

    def check(self, steps: int) -> dict[str, Any]:
        work.check_swarm(len(self.group), steps, self.group.transform.position, self.group.sprite_ref.frame)
        return {}


class Snapshot(Step):
    def prepare(self) -> None:
        self.world.step(work.DT)

    def update(self) -> None:
        self.snapshot = self.world.snapshot()

    def check(self, steps: int) -> dict[str, Any]:
        self.world.step(1)
        self.world.restore(self.snapshot)
        return super().check(steps)


class Restore(Step):
    def prepare(self) -> None:
        if not hasattr(self, "snapshot"):
            self.snapshot = self.world.snapshot()
        self.world.step(work.DT)

    def update(self) -> None:
        self.world.restore(self.snapshot)

    def check(self, steps: int) -> dict[str, Any]:
        return super().check(0)


class Soak(Horde):
    """The horde's steps with nothing drawn, for a long run."""

    def update(self) -> None:
        self.world.step(work.DT)

    def draw(self) -> None:
        pass

    def check(self, steps: int) -> dict[str, Any]:
        if len(self.enemies) != self.count or self.world.steps != steps or not self.pairs:
            raise SystemExit("the long run lost enemies or steps")
        return {}


class Static(Drawn):
    """A square of still sprites, side by side, under a camera that pans across it."""

    def __init__(self, count: int) -> None:
        super().__init__(new_world())
        self.side = math.isqrt(count)
        self.fill()

    def fill(self) -> None:
        cells = np.indices((self.side, self.side)).reshape(2, -1)[::-1].T
        frames = np.arange(len(cells)) % work.FRAMES
        self.world.spawn_many(
            "moth", len(cells), position=(cells + 0.5) * work.SIDE, frame=frames, static=True
        )

    def update(self) -> None:
        self.world.camera.position = (work.WIDTH / 2 + self.world.steps * 4 % 300, work.HEIGHT / 2)
        super().update()

    def check(self, steps: int) -> dict[str, Any]:
        across, down = (min(self.side, extent // work.SIDE) for extent in SIZE)
        if self.side * work.SIDE >= work.WIDTH + 300:
            work.check_picture(gl_pixels(), across * down)
        if self.world.entity_count < self.side**2 or not gl_pixels()[..., :3].any():
            raise SystemExit("the still sprites are not all there")
        return {}


class TileMap(Static):
    def fill(self) -> None:
        side, sheet = self.side, Path(__file__).parents[2] / "scenes" / "art" / "swarm.png"
        tiles = (np.arange(side * side) % work.FRAMES + 1).astype("<u4")
        data = base64.b64encode(zlib.compress(tiles.tobytes())).decode()
        tile = f'tilewidth="{work.SIDE}" tileheight="{work.SIDE}"'
        text = f"""<map version="1.10" tiledversion="1.10.2" orientation="orthogonal" renderorder="right-down"
            width="{side}" height="{side}" {tile} infinite="0" nextlayerid="2" nextobjectid="1">
          <tileset firstgid="1" name="moths" {tile} tilecount="8" columns="8">
            <image source="swarm.png" width="128" height="16"/></tileset>
          <layer id="1" name="ground" width="{side}" height="{side}">
            <data encoding="base64" compression="zlib">{data}</data></layer></map>"""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "swarm.png").write_bytes(sheet.read_bytes())
            Path(folder, "map.tmx").write_text(text, encoding="utf-8")
            self.world.add_map(Path(folder, "map.tmx"))
