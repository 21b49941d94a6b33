"""Game logic for the libraries that keep an object for each sprite.

The state lives on the sprite objects themselves, each frame is one loop with no call that can be avoided, and
a texture is set only when it changes. Shots go into a dictionary of cells, which is several times quicker
than Arcade's spatial hash when everything moves.
"""

from __future__ import annotations

import gc
from math import hypot
from typing import Any

import numpy as np

from benchmarks import workloads as work
from benchmarks.contenders.base import Scene
from benchmarks.workloads import DT, FPS, FRAMES, HEIGHT, WIDTH

STATE = ("px", "py", "vx", "vy", "clock", "shown", "action")
"""The attributes that a sprite object needs, besides its library's `position` and `texture`."""
WALK, ATTACK, HURT = (list(frames) for frames in work.HORDE_ACTIONS.values())


class Library:
    """The calls that differ between libraries. Making one loads the textures and starts with no sprites."""

    depth = False
    """Whether `position` takes a z, which orders the drawing."""
    textures: list[Any]
    shot_texture: Any

    def make(self, texture: Any, x: float, y: float, shot: bool = False) -> Any:
        raise NotImplementedError

    def discard(self, sprite: Any) -> None:
        raise NotImplementedError

    def upload(self) -> None:
        raise NotImplementedError

    def sort(self, sprites: list[Any]) -> None:
        raise NotImplementedError

    def touch(self, one: Any, other: Any) -> bool:
        raise NotImplementedError

    def pixels(self) -> np.ndarray:
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError


class ObjectScene(Scene):
    """A workload's logic. The `Library` that it is given supplies the library's calls."""

    def __init__(self, library: Library) -> None:
        self.library, self.textures, self.depth = library, library.textures, library.depth

    def draw(self) -> None:
        self.library.draw()

    def populate(self, rows: list[list[float]], shots: bool = False) -> list[Any]:
        sprites, textures, make = [], self.textures, self.library.make
        for x, y, vx, vy, clock in rows:
            shown = int(clock * FPS)
            sprite = make(self.library.shot_texture if shots else textures[shown], x, y, shots)
            sprite.px, sprite.py, sprite.vx, sprite.vy = x, y, vx, vy
            sprite.clock, sprite.shown, sprite.action = clock, shown, WALK
            sprites.append(sprite)
        return sprites


class Swarm(ObjectScene):
    def __init__(self, count: int, library: Library) -> None:
        super().__init__(library)
        self.sprites = self.populate(work.swarm_rows(count))
        self.time = 0.0

    def update(self) -> None:
        self.time = time = self.time + DT
        textures, depth = self.textures, self.depth
        for sprite in self.sprites:
            sprite.px = x = (sprite.px + sprite.vx * DT) % WIDTH
            sprite.py = y = (sprite.py + sprite.vy * DT) % HEIGHT
            sprite.position = (x, y, 0) if depth else (x, y)
            frame = int((sprite.clock + time) * FPS) % FRAMES
            if frame != sprite.shown:
                sprite.shown = frame
                sprite.texture = textures[frame]
        self.library.upload()

    def check(self, steps: int) -> dict[str, Any]:
        if steps:
            work.check_picture(self.library.pixels(), len(self.sprites))
        frames = [self.textures.index(sprite.texture) for sprite in self.sprites]
        work.check_swarm(len(self.sprites), steps, [sprite.position[:2] for sprite in self.sprites], frames)
        return {}


class Spawn(Swarm):
    def __init__(self, count: int, library: Library) -> None:
        self.library, self.rows = library, work.swarm_rows(count)

    def prepare(self) -> None:
        super().__init__(0, type(self.library)())
        gc.collect()

    def update(self) -> None:
        self.sprites = self.populate(self.rows)

    def draw(self) -> None:
        pass

    def check(self, steps: int) -> dict[str, Any]:
        return super().check(0)


class Position(ObjectScene):
    def __init__(self, count: int, library: Library) -> None:
        super().__init__(library)
        self.count, self.sprite = count, self.library.make(self.textures[0], 0.0, 0.0)

    def update(self) -> None:
        sprite = self.sprite
        if self.depth:
            for _ in range(self.count):
                x, y, z = sprite.position
                sprite.position = (x + 1, y, z)
        else:
            for _ in range(self.count):
                x, y = sprite.position
                sprite.position = (x + 1, y)

    def draw(self) -> None:
        pass

    def check(self, steps: int) -> dict[str, Any]:
        return {"x": self.sprite.position[0]}


class Horde(ObjectScene):
    recycles = False
    """Whether a sprite that goes is used again for one that comes, so that none is really removed."""

    def __init__(self, count: int, library: Library) -> None:
        super().__init__(library)
        self.enemies = self.populate(work.swarm_rows(count, work.FIELD))
        self.shots = self.populate(work.swarm_rows(work.shot_count(count), work.FIELD, 2), shots=True)
        self.steps = self.pairs = self.markers = 0

    def prepare(self) -> None:
        self.gone, self.born = (each.tolist() for each in work.churn(self.steps, len(self.enemies)))

    def update(self) -> None:
        self.replace()
        self.chase(self.move_shots())
        self.library.sort(self.enemies)
        self.library.upload()
        self.steps += 1

    def replace(self) -> None:
        leaving = [self.enemies.pop(place) for place in reversed(self.gone)]
        if self.recycles:
            for sprite, (x, y) in zip(leaving, self.born, strict=True):
                sprite.px, sprite.py, sprite.clock, sprite.action = x, y, 0.0, WALK
            self.enemies += leaving
        else:
            for sprite in leaving:
                self.library.discard(sprite)
            self.enemies += self.populate([[x, y, 0, 0, 0.0] for x, y in self.born])

    def move_shots(self) -> dict[int, list[tuple[float, float]]]:
        """Move the shots, and return where they were by the cells of the enemies that they could touch."""
        cells: dict[int, list[tuple[float, float]]] = {}
        for shot in self.shots:
            x, y = shot.px, shot.py
            column, row = int(x - 10) >> 5, int(y - 10) >> 5
            for across in range(column, (int(x + 10) >> 5) + 1):
                for down in range(row, (int(y + 10) >> 5) + 1):
                    cells.setdefault(across * 64 + down, []).append((x, y))
            shot.px = x = (x + shot.vx * DT) % work.FIELD[0]
            shot.py = y = (y + shot.vy * DT) % work.FIELD[1]
            shot.position = (x, y, 250) if self.depth else (x, y)
        return cells

    def chase(self, cells: dict[int, list[tuple[float, float]]]) -> None:
        hero_x, hero_y = work.hero_at(self.steps)
        textures, depth, stride, reach = self.textures, self.depth, work.CHASE_SPEED * DT, work.REACH
        near, hit_frame = cells.get, ATTACK[work.HIT_PLACE]
        for enemy in self.enemies:
            x, y, action, clock = enemy.px, enemy.py, enemy.action, enemy.clock
            dx, dy = hero_x - x, hero_y - y
            distance = hypot(dx, dy)
            scale = stride / distance if distance > 1 else stride
            enemy.px = x = x + dx * scale
            enemy.py = y = y + dy * scale
            enemy.position = (x, y, y / 8) if depth else (x, y)
            if distance < reach and action is WALK:
                action, clock = ATTACK, 0.0
            if shots := near((int(x) >> 5) * 64 + (int(y) >> 5)):
                for shot_x, shot_y in shots:
                    if -10 < x - shot_x < 10 and -10 < y - shot_y < 10:
                        self.pairs += 1
                        if action is not HURT:
                            action, clock = HURT, 0.0
            clock += DT
            place = int(clock * FPS + 1e-9)
            if place >= len(action):
                action, clock, place = WALK, clock - len(action) / FPS, 0
            enemy.action, enemy.clock = action, clock
            frame = action[place]
            if frame != enemy.shown:
                enemy.shown = frame
                enemy.texture = textures[frame]
                if action is ATTACK and frame == hit_frame:
                    self.markers += 1

    def check(self, steps: int) -> dict[str, Any]:
        x, y = np.array([enemy.position[:2] for enemy in self.enemies]).T
        work.check_picture(self.library.pixels(), np.count_nonzero((x < WIDTH) & (y < HEIGHT)))
        hurt = sum(enemy.action is HURT for enemy in self.enemies)
        return {
            "enemies": len(x),
            "pairs": self.pairs,
            "markers": self.markers,
            "hurt": hurt,
            "x": float(x.mean()),
        }


class PooledHorde(Horde):
    recycles = True


class Script(ObjectScene):
    """Logic written sprite by sprite: each is read, moved and told what to play, and some come and go."""

    def __init__(self, count: int, library: Library) -> None:
        super().__init__(library)
        self.sprites = self.populate([[*row, 0.0] for row in work.script_start(count)])
        self.steps = self.touching = 0

    def prepare(self) -> None:
        self.gone, self.born, self.pairs = work.script_step(self.steps, len(self.sprites))

    def update(self) -> None:
        sprites, textures = self.sprites, self.textures
        for place in self.gone:
            self.library.discard(sprites.pop(place))
        sprites += self.populate([[*row, 0.0] for row in self.born])
        for sprite in sprites:
            x, y = sprite.position
            sprite.position = ((x + sprite.vx) % WIDTH, (y + sprite.vy) % HEIGHT)
            action = ATTACK if x % 200 < 100 else WALK
            if action is not sprite.action:
                sprite.action, sprite.clock = action, 0.0
            sprite.clock = clock = sprite.clock + DT
            frame = action[int(clock * FPS + 1e-9) % len(action)]
            if frame != sprite.shown:
                sprite.shown = frame
                sprite.texture = textures[frame]
        for one, other in self.pairs:
            self.touching += self.library.touch(sprites[one], sprites[other])
        self.library.upload()
        self.steps += 1

    def check(self, steps: int) -> dict[str, Any]:
        work.check_picture(self.library.pixels(), len(self.sprites))
        x, frames = sum(each.position[0] for each in self.sprites), sum(each.shown for each in self.sprites)
        return {"x": x, "frames": frames, "touching": self.touching}


Lone = Groups = Swarm
