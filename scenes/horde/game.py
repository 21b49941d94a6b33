"""One hero against 10,000 enemies: python scenes/horde/game.py"""

from pathlib import Path

import numpy as np

import ecs_sprites as es

HERE = Path(__file__).parent
ENEMIES, ENEMY_SPEED, BOLT_SPEED = 10_000, 14, 260  # pixels a second; enemies gain 1 every second
REACH, HEALTH = 16, 10  # the pixels from which an enemy strikes, and the blows that the hero can take
VERSION = 1  # of the saved game

game = es.Director()
data = es.UserData("ecs_sprites Horde", {"music": 0.8, "effects": 0.8, "fullscreen": False, "keys": {}})


class Fighter(es.Component):
    health = es.Field(np.int32, default=HEALTH)
    level = es.Field(np.int32, default=1)
    bolts = es.Field(np.int32, default=9)  # of one swing
    speed = es.Field(np.float32, default=95)  # pixels a second
    aim = es.Field(np.float32)  # degrees


def steer(world, dt):
    hero, way = world["hero"], world.input.vector("left", "right", "up", "down")
    if way.length:
        hero.get(Fighter).aim = np.degrees(np.arctan2(way.y, way.x))
        hero.animator.face(way)
    if not hero.animator.playing("attack"):
        hero.animator.play(
            ["attack", "idle"] if world.input.held("attack") else "run" if way.length else "idle"
        )
    hero.motion.velocity = way * (hero.get(Fighter).speed if hero.animator.playing("run") else 0)


def fight(world, dt):
    hero, enemies = world["hero"], world["enemies"]
    distance, walking = world.flow_fields["hunt"].distance(enemies), enemies.animator.playing("walk")
    enemies.get(es.Crowd).flow_speed = walking * enemies.animator.speed * (ENEMY_SPEED + world.time)
    enemies.animator.play("attack", "walk", where=walking & (distance < REACH))
    if (distance[enemies.events("marker", "hit")] < REACH + 4).any() and not world.tweening(hero):
        hero.get(Fighter).health -= 1
        world.tween(hero, "color", start="#ff4040", to="white", duration=0.4)  # and safe while it is red
        world.camera.shake(4, 0.3)
        world.audio.play("hurt")
    living = {"box_b": "hurt", "where_b": ~enemies.animator.playing("die")}
    cut = world.overlaps(hero, enemies, box_a="sword", **living).b
    slain = np.union1d(cut, world.overlaps(world["bolts"], enemies, radius_a=6, **living).b)
    enemies.animator.play("die", where=slain, despawn=True)
    world.emit(world["sparks"], at=enemies.transform.position[slain])
    world.audio.play("slay", at=enemies.transform.position[slain])


def throw_bolts(world):
    fighter, start = world["hero"].get(Fighter), world["hero"].transform.position - (0, 12)
    angles = fighter.aim + 12.5 * (np.arange(fighter.bolts) - (fighter.bolts - 1) / 2)
    ways = np.column_stack((np.cos(np.radians(angles)), np.sin(np.radians(angles))))
    world["bolts"].spawn(fighter.bolts, position=start, rotation=angles, velocity=ways * BOLT_SPEED)


def keep_score(world, dt):
    fighter, left = world["hero"].get(Fighter), len(world["enemies"])
    level = 1 + np.sqrt((ENEMIES - left) / 100)  # the 2nd takes 100 kills, the 3rd 400, the 4th 900
    world["health"].transform.scale = (2 * fighter.health / HEALTH, 2)
    world["progress"].sprite_ref.size = (640 * (level % 1), 2)
    world["score"].get(es.Text).text = f"{left:,} LEFT"
    if not (fighter.health and left):
        game.push("over", seconds=world.time if fighter.health else None)
    elif level >= fighter.level + 1:
        world.start(promote, fighter)
    elif world.input.pressed("pause"):
        game.push("pause", battle=world)


def promote(world, fighter):
    fighter.level += 1
    reward = yield game.push("level", level=fighter.level)
    better = {"bolts": fighter.bolts + 3, "speed": fighter.speed + 20, "health": HEALTH}
    setattr(fighter, reward, better[reward])


def can_continue():
    try:
        return es.saved_version(data.slot("battle")) == VERSION
    except es.EcsSpritesError:  # there is none, or it is damaged
        return False


def apply_settings(world):
    for bus in ("music", "effects"):
        world.audio.set_volume(bus, data.settings[bus])
    for action, keys in data.settings["keys"].items():
        world.input.rebind(action, *keys)
    world.display.fullscreen = data.settings["fullscreen"]


def leave_for(scene, **arguments):
    with game.fade():
        for _ in game.stack[1:]:
            game.pop()
        game.switch(scene, **arguments)


@game.scene("title", HERE / "title.toml")
def title(world):
    menu = world.menu("title")
    menu["continue"].enabled = can_continue()
    apply_settings(world)
    while (choice := (yield lambda: menu.chosen)) == "settings":
        game.push("settings")
    if choice == "quit":
        game.quit()
    else:
        leave_for("play", resume=choice == "continue")


@game.scene("play", HERE / "scene.toml")
def play(world, resume=False):
    hero, walls = world["hero"], np.argwhere(world.grids["walls"].cells)[:, ::-1]
    hero.add(Fighter)
    world["walls"].spawn(len(walls), position=(walls + 1) * 32)
    spots = world.random.uniform(0, 2048, (12_000, 2))
    steps = world.flow_fields["hunt"].distance(spots)  # infinite in a wall
    world["enemies"].spawn(ENEMIES, position=spots[(steps > 110) & (steps < np.inf)][:ENEMIES])
    world.on("marker", lambda event: throw_bolts(world), name="hit", target=hero)
    for system in (steer, fight, keep_score):
        world.add_system(system)
    if resume:
        world.load(data.slot("battle"), keep=["input"])


@game.scene("pause", HERE / "pause.toml")
def pause(world, battle):
    while (choice := (yield lambda: world.menu("pause").chosen)) == "settings":
        game.push("settings")
    if choice == "save":
        battle.save(data.slot("battle"), version=VERSION, art=False)
        leave_for("title")
    else:
        game.pop()


@game.scene("settings", HERE / "settings.toml")
def settings(world):
    menu = world.menu("settings")
    for name in ("music", "effects", "fullscreen"):
        menu[name].value = data.settings[name]

    @world.add_system
    def choose(world, dt):
        if world.input.rebound != data.settings["keys"]:
            data.set(keys=world.input.rebound)
        if menu.chosen == "back":
            game.pop()
        elif menu.chosen == "attack":
            world.input.rebind("attack")
        elif menu.chosen:
            data.set(**{menu.chosen: menu[menu.chosen].value})
            apply_settings(world)
        key = "PRESS A KEY" if world.input.rebinding else world.input.bindings["attack"][0]
        menu["attack"].text = f"ATTACK: {key.upper().replace('_', ' ')}"


@game.scene("level", HERE / "level.toml")
def level_up(world, level):
    world["heading"].get(es.Text).text = f"LEVEL {level}"
    world.audio.play("level")
    game.pop((yield lambda: world.menu("reward").chosen))


@game.scene("over", HERE / "over.toml")
def over(world, seconds):
    world["verdict"].get(es.Text).text = f"YOU WIN IN {seconds:.0f} SECONDS" if seconds else "THE HORDE WINS"
    world.audio.play("win" if seconds else "lose")
    leave_for((yield lambda: world.menu("over").chosen))


if __name__ == "__main__":
    es.run(game)
