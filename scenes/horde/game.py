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
        hero.animator.face((x, y))
    if not hero.animator.playing("attack"):
        hero.animator.play(["attack", "idle"] if keys.held("attack") else "run" if x or y else "idle")
    pace = HERO_SPEED / np.hypot(x, y) if hero.animator.playing("run") else 0
    hero.motion.velocity = (x * pace, y * pace)


def fight(world, dt):
    hero, enemies = world["hero"], world["enemies"]
    distance, walking = world.flow_fields["hunt"].distance(enemies), enemies.animator.playing("walk")
    enemies.get(es.Crowd).flow_speed = walking * enemies.animator.speed * (ENEMY_SPEED + world.time)
    enemies.animator.play("attack", "walk", where=walking & (distance < REACH))
    if (distance[enemies.events("marker", "hit")] < REACH + 4).any() and not world.tweening(hero):
        hero.get(Fighter).health -= 1
        world.tween(hero, "color", start="#ff4040", to="white", duration=0.4)  # and safe while it is red
    living = {"box_b": "hurt", "where_b": ~enemies.animator.playing("die")}
    cut = world.overlaps(hero, enemies, box_a="sword", **living).b
    slain = np.union1d(cut, world.overlaps(world["bolts"], enemies, radius_a=6, **living).b)
    enemies.animator.play("die", where=slain, despawn=True)
    world.emit(world["sparks"], at=enemies.transform.position[slain])


def throw_bolts(world):
    angles, start = world["hero"].get(Fighter).aim + FAN, world["hero"].transform.position - (0, 12)
    ways = np.column_stack((np.cos(np.radians(angles)), np.sin(np.radians(angles))))
    world["bolts"].spawn(len(FAN), position=start, rotation=angles, velocity=ways * BOLT_SPEED)


def keep_score(world, dt):
    health, enemies = world["hero"].get(Fighter).health, world["enemies"]
    world["health"].transform.scale = (2 * health / HEALTH, 2)
    world["score"].get(es.Text).text = f"{len(enemies):,} LEFT"
    if not (health and len(enemies)):
        game.push("over", verdict=f"YOU WIN IN {world.time:.0f} SECONDS" if health else "THE HORDE WINS")


@game.scene("play", Path(__file__).with_name("scene.toml"))
def play(world):
    hero, walls = world["hero"], np.argwhere(world.grids["walls"].cells)[:, ::-1]
    hero.add(Fighter)
    world["walls"].spawn(len(walls), position=(walls + 1) * 32)
    spots = world.random.uniform(0, 2048, (12_000, 2))
    steps = world.flow_fields["hunt"].distance(spots)  # infinite in a wall
    world["enemies"].spawn(10_000, position=spots[(steps > 110) & (steps < np.inf)][:10_000])
    world.on("marker", lambda event: throw_bolts(world), name="hit", target=hero)
    for system in (steer, fight, keep_score):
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
