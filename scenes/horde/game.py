"""One hero against 10,000 enemies: python scenes/horde/game.py"""

from pathlib import Path

import numpy as np

import ecs_sprites as es

HERO_SPEED, ENEMY_SPEED, BOLT_SPEED = 95, 14, 260  # pixels a second; enemies gain 1 every second
REACH, HEALTH = 16, 10  # the pixels from which an enemy strikes, and the blows that the hero can take
FAN = np.linspace(-50, 50, 9)  # the bolts of one swing, in degrees from the aim

game = es.Director()


class Fighter(es.Component):
    health = es.Field(np.int32, default=HEALTH)
    aim = es.Field(np.float32)  # degrees


def steer(world, dt):
    hero, keys = world["hero"], world.input
    x, y = keys.axis("left", "right"), keys.axis("up", "down")
    if x or y:
        hero.get(Fighter).aim = np.degrees(np.arctan2(y, x))
        hero.sprite_ref.flip_x = x < 0 if x else hero.sprite_ref.flip_x
    if not hero.animator.playing("attack"):
        hero.animator.play(["attack", "idle"] if keys.held("attack") else "run" if x or y else "idle")
    pace = HERO_SPEED / np.hypot(x, y) if hero.animator.playing("run") else 0
    hero.motion.velocity = (x * pace, y * pace)


def chase(world, dt):
    hero, enemies = world["hero"], world["enemies"]
    offset = hero.transform.position - enemies.transform.position
    distance, walking = np.hypot(*offset.T) + 1e-6, enemies.animator.playing("walk")
    pace = walking * enemies.animator.speed * (ENEMY_SPEED + world.time)
    enemies.motion.velocity = offset * (pace / distance)[:, None]
    enemies.sprite_ref.flip_x = offset[:, 0] < 0
    enemies.animator.play("attack", "walk", where=walking & (distance < REACH))
    if (distance[enemies.events("marker", "hit")] < REACH + 4).any() and not world.tweening(hero):
        hero.get(Fighter).health -= 1
        world.tween(hero, "color", start="#ff4040", to="white", duration=0.4)  # and safe while it is red


def fight(world, dt):
    hero, enemies, bolts = world["hero"], world["enemies"], world["bolts"]
    living = ~enemies.animator.playing("die")
    cut = world.overlaps(hero, enemies, box_a="sword", where_b=living).b
    slain = np.union1d(cut, world.overlaps(bolts, enemies, radius_a=6, where_b=living).b)
    enemies.animator.play("die", where=slain, despawn=True)
    world.emit(world["sparks"], at=enemies.transform.position[slain])


def throw_bolts(world):
    angles, start = world["hero"].get(Fighter).aim + FAN, world["hero"].transform.position - (0, 12)
    ways = np.column_stack((np.cos(np.radians(angles)), np.sin(np.radians(angles))))
    world["bolts"].spawn(len(FAN), position=start, rotation=angles, velocity=ways * BOLT_SPEED)


def keep_score(world, dt):
    hero, enemies = world["hero"], world["enemies"]
    health = hero.get(Fighter).health
    world["health"].transform.scale = (2 * health / HEALTH, 2)
    world["score"].get(es.Text).text = f"{len(enemies):,} LEFT"
    if not (health and len(enemies)):
        game.push("over", verdict=f"YOU WIN IN {world.time:.0f} SECONDS" if health else "THE HORDE WINS")


@game.scene("play", Path(__file__).with_name("scene.toml"))
def play(world):
    hero, enemies = world["hero"], world["enemies"]
    hero.add(Fighter)
    offset = enemies.transform.position - hero.transform.position
    enemies.transform.position += offset * (110 / np.hypot(*offset.T))[:, None]  # a clearing to start in
    world.on("marker", lambda event: throw_bolts(world), name="hit", target=hero)
    for system in (steer, chase, fight, keep_score):
        world.add_system(system)


@game.scene("over", Path(__file__).with_name("over.toml"))
def over(world, verdict):
    world["verdict"].get(es.Text).text = verdict

    @world.add_system
    def start_again(world, dt):
        if world.input.pressed("again"):
            game.pop()
            game.switch("play")


if __name__ == "__main__":
    es.run(game)
