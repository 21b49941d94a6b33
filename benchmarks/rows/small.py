"""The same small game twice, and calls on single entities."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import count as counter

import numpy as np
import pygame

import ecs_sprites as es
from benchmarks.rows import materials
from benchmarks.rows.materials import BACKGROUND, SIZE
from benchmarks.rows.racing import OURS, Run, Times
from benchmarks.workloads import DT

SPRITES = "`pygame.sprite`"


class Moth(pygame.sprite.Sprite):
    def __init__(
        self,
        frames: list[pygame.Surface],
        position: Sequence[int],
        velocity: Sequence[int],
        size: Sequence[int] = SIZE,
    ) -> None:
        super().__init__()
        self.frames, self.image, self.time, self.size = frames, frames[0], 0.0, size
        self.rect, self.velocity = pygame.FRect(frames[0].get_rect(center=position)), velocity

    def update(self, dt: float) -> None:
        rect, self.time = self.rect, self.time + dt
        rect.center = (
            (rect.centerx + self.velocity[0] * dt) % self.size[0],
            (rect.centery + self.velocity[1] * dt) % self.size[1],
        )
        self.image = self.frames[int(self.time * 12 + 1e-6) % 8]


class Games:
    """32 px sprites that move, wrap and animate: ours spawned singly, and theirs with an RLE colour key."""

    def __init__(self, count: int, size: tuple[int, int] = SIZE) -> None:
        self.screen, art = materials.open_screen(size), [materials.creature(32, n) for n in range(8)]
        random = np.random.default_rng(count)
        self.places = random.integers(0, size, (count, 2)).tolist()
        starts = list(zip(self.places, (random.integers(-2, 3, (count, 2)) * 60).tolist(), strict=True))
        self.world = es.World(size, background=BACKGROUND)
        self.world.add_sprite("moth", es.load_sprite(art, fps=12, body=(0, 0, 32, 32)))
        self.ours = [
            self.world.spawn("moth", position=at, velocity=speed, edges="wrap") for at, speed in starts
        ]
        self.frames = [materials.keyed(materials.surface(each)) for each in art]
        self.theirs = [Moth(self.frames, at, speed, size) for at, speed in starts]
        self.group = pygame.sprite.Group(self.theirs)

    def our_frame(self) -> np.ndarray:
        self.world.step()
        return self.world.render_array("software")

    def their_frame(self) -> None:
        self.group.update(DT)
        self.screen.fill(BACKGROUND)
        self.screen.fblits([(each.image, each.rect) for each in self.theirs])

    def check(self) -> None:
        ours = self.our_frame()[..., :3].astype(int)
        self.their_frame()
        inked = (ours != BACKGROUND).any(2).sum()
        wrong = (np.abs(ours - materials.screen_pixels()).max(2) > 24).sum()
        if not wrong < 0.25 * inked:
            raise SystemExit(f"the small games differ in {wrong} of {inked} pixels")


def step(run: Run, count: int) -> Times:
    games = Games(count)
    games.check()
    return run.race({OURS: games.world.step, SPRITES: partial(games.group.update, DT)}, 100)


def frame(run: Run, count: int, size: tuple[int, int] = SIZE) -> Times:
    games = Games(count, size)
    games.check()
    return run.race({OURS: games.our_frame, SPRITES: games.their_frame}, 5)


def frame_with_score(run: Run) -> Times:
    """The frame of 30, with a score that changes in each."""
    games, scores = Games(30), counter(100_000)
    games.check()
    games.world.add_font("default", es.load_font(materials.FONT, size=16))
    label, font = (
        games.world.spawn(text="", position=(4, 4)).get(es.Text),
        pygame.font.Font(materials.FONT, 16),
    )

    def ours() -> None:
        label.text = f"Score {next(scores)}"
        games.our_frame()

    def theirs() -> None:
        games.their_frame()
        games.screen.blit(font.render(f"Score {next(scores)}", True, "white"), (4, 4))

    return run.race({OURS: ours, SPRITES: theirs}, 5)


def read_x(run: Run) -> Times:
    games = Games(200)
    sides = {
        OURS: lambda: [each.transform.position.x for each in games.ours],
        SPRITES: lambda: [each.rect.centerx for each in games.theirs],
    }
    assert sides[OURS]() == sides[SPRITES]()
    return run.race(sides, 20, each=200)


def add_to_x(run: Run) -> Times:
    games = Games(200)

    def ours() -> None:
        for each in games.ours:
            each.transform.position.x += 1

    def theirs() -> None:
        for each in games.theirs:
            each.rect.x += 1

    times = run.race({OURS: ours, SPRITES: theirs}, 20, each=200)
    assert games.ours[7].transform.position.x == games.theirs[7].rect.centerx
    return times


def spawn_despawn(run: Run, drawn: bool) -> Times:
    """One bullet comes and the last goes, among 200."""
    games = Games(200)
    entity, sprite = games.world.spawn("moth"), Moth(games.frames, (0, 0), (0, 0))

    def ours() -> None:
        nonlocal entity
        entity.despawn()
        entity = games.world.spawn("moth", position=(50, 50), velocity=(60, 0))
        if drawn:
            games.our_frame()

    def theirs() -> None:
        nonlocal sprite
        sprite.kill()
        sprite = Moth(games.frames, (50, 50), (60, 0))
        games.group.add(sprite)
        if drawn:
            games.their_frame()

    return run.race({OURS: ours, SPRITES: theirs}, 5 if drawn else 200)


def overlap(run: Run, lone: bool) -> Times:
    """One against 200: lone entities beside a group of sprites, or our group beside a list of rectangles."""
    games = Games(200)
    hero, rects = games.ours[0], [each.rect for each in games.theirs]
    others = games.ours if lone else games.world.spawn_many("moth", 200, position=games.places)
    assert {0, *games.world.overlaps(hero, others).b} == set(rects[0].collidelistall(rects))
    sides = {OURS: lambda: games.world.overlaps(hero, others)}
    if lone:
        sides["`spritecollide`"] = lambda: pygame.sprite.spritecollide(games.theirs[0], games.group, False)
    else:
        sides["`collidelistall`"] = lambda: rects[0].collidelistall(rects)
    return run.race(sides, 30)
