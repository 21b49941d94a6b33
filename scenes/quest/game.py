"""Bring the Dawnstone home from the crypt: python scenes/quest/game.py"""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import ecs_sprites as es

HERE = Path(__file__).parent
ROOMS, FOES = ("village", "woods", "crypt"), ("slimes", "bats", "skeletons")
HEALTH, SPEED, PRICE = 5, 90, 3  # hearts, pixels a second, and the coins that a potion costs
NIGHT = "#5060a8"
ITEMS = {  # in the order of their icons
    "sword": "The elder's old sword.\nSpace swings it.",
    "potion": "A red potion.\nChoose it to heal all wounds.",
    "coin": "Coins.\nThe elder sells potions.",
    "stone": "The Dawnstone.\nIt belongs on the village altar.",
}


@dataclass
class Progress:
    health: int = HEALTH
    bag: Counter = field(default_factory=Counter)
    night: bool = False


class Foe(es.Component):
    health = es.Field(np.int32)


game = es.Director([Foe], state=Progress())
slot = es.UserData("ecs_sprites Quest").slot("quest")


def play(world, dt):
    hero, way = world["hero"], world.input.vector("left", "right", "up", "down")
    world["hearts"].sprite_ref.frame = np.where(np.arange(HEALTH) < game.state.health, 0, 2)
    hero.motion.velocity = (0, 0)
    if world.input.pressed("pause"):
        game.push("pause")
    if not world.can_save or hero.animator.action in ("attack", "hurt"):  # a story is being told
        return
    hero.motion.velocity = way * SPEED
    hero.animator.face(way)
    hero.animator.play("run" if way.length else "idle")
    if world.input.pressed("bag"):
        world.start(rummage)
    elif world.input.pressed("act"):
        if "elder" in world and world.overlaps(hero, world["elder"], radius_a=20):
            world.start(talk, hero)
        elif game.state.bag["sword"]:
            hero.animator.play("attack", "idle")


def strike(world, hero, foe):
    if not foe.animator.playing("die"):
        foe.get(Foe).health -= 1
        world.audio.play("slay")
        world.emit(world["sparks"], 3, at=foe.transform.position)
        world.knock(foe, hero.animator.facing_vector * 160, 0.15)
        if not foe.get(Foe).health:
            foe.animator.play("die", despawn=True)
            world["coins"].spawn(position=foe.transform.position)


def suffer(world, hero, foe):
    if world.can_save and not (foe.animator.playing("die") or hero.animator.playing("hurt")):
        game.state.health -= 1
        hero.animator.play("hurt", "idle")
        world.camera.shake(3, 0.2)
        world.audio.play("hurt")
        if game.state.health:
            world.knock(hero, (hero.transform.position - foe.transform.position).normalized() * 170, 0.15)
        else:
            world.start(faint)


def pocket(world, coin):
    coin.despawn()
    game.state.bag["coin"] += 1
    world.audio.play("choose")


def travel(world, room, came_from):
    if game.state.bag["sword"]:
        world.hit_stop(0.2)  # nothing happens while the picture fades out
        with game.fade(0.4):
            game.switch(room, came_from=came_from)
    else:
        yield world.say("The woods are no place for empty hands. Speak to the elder first.")
        yield world.tween(world["hero"], "position", by=(-24, 0), duration=0.3)


def rummage(world):
    if (yield game.push("bag")) == "potion":
        game.state.bag["potion"] -= 1
        game.state.health = HEALTH
        world.emit(world["sparks"], 8, at=world["hero"].transform.position)


def faint(world):
    yield world.say("All goes dark. You wake in the village, with your wounds bound.")
    game.state.health = HEALTH
    game.switch("village", came_from="woods")


def receive(world, hero, item, news):
    game.state.bag[item] += 1
    hero.sprite_ref.sprite = "hero"
    world.audio.play("found")
    yield hero.animator.play("cheer", "idle")
    yield world.say(news)


def talk(world, hero):
    def elder(text, *choices):
        return world.say(text, choices=choices, speaker="Elder Maren", portrait="face")

    bag = game.state.bag
    hero.animator.play("idle")
    if bag["stone"]:
        yield elder("You found it! Quickly, child, set it on the altar.")
        yield from dawn(world, hero)
    elif not bag["sword"]:
        plea = (
            "The dead have carried off the [color=#a2ecf2]Dawnstone[/color]. When the sun sets tonight, "
            "it will not rise again. Will you go to the crypt beyond the woods, and bring it home?"
        )
        if (yield elder(plea, "I will go.", "Not today.")) == "I will go.":
            yield from receive(world, hero, "sword", "You have the sword! The woods lie to the east.")
        else:
            yield elder("Then enjoy the light, while we have it.")
    elif (yield elder(f"A potion for the road? It costs {PRICE} coins.", "Yes", "No")) == "Yes":
        if bag["coin"] < PRICE:
            yield elder("Your purse is too light. The creatures in the woods hoard coins.")
        else:
            bag["coin"] -= PRICE
            yield from receive(world, hero, "potion", "You have a potion! It is in your bag.")


def dusk(world, hero):
    game.state.night = True
    hero.animator.play("idle")
    yield world.tween(world.lighting, "ambient", to="#ffa080", duration=0.8)
    lights = [
        world.tween(each, "light_intensity", to=1, duration=1) for each, _ in world.query(es.Entity, es.Light)
    ]
    yield [world.tween(world.lighting, "ambient", to=NIGHT, duration=1), *lights]
    yield world.say("The last sun has set. Something stirs among the trees.")


def dawn(world, hero):
    game.state.bag["stone"] -= 1
    place = world["altar"].transform.position - (0, 14)
    stone = world.spawn("crystal", layer="air", position=hero.transform.position, light_color="#70c0ff")
    yield world.tween(stone, "position", to=place - (0, 30), duration=1, easing="sine_in_out")
    yield world.tween(stone, "position", to=place, duration=0.4, easing="quad_in")
    world.camera.shake(4, 0.5)
    world.emit(world["sparks"], 24, at=place)
    world.audio.play("win")
    for each, _ in world.query(es.Entity, es.Light):
        world.tween(each, "light_intensity", to=0, duration=2)
    for color in ("#ffa080", "white"):
        yield world.tween(world.lighting, "ambient", to=color, duration=1)
    yield hero.animator.play("cheer", "idle")
    game.push("end")


def swoop(world, bat):
    perch, hero = bat.transform.position, world["hero"]
    while True:
        yield lambda: (hero.transform.position - bat.transform.position).length < 110
        yield world.tween(bat, "position", to=hero.transform.position, duration=1.1, easing="back_in")
        yield world.tween(bat, "position", to=perch, duration=1.2, easing="sine_out")
        yield 1


def weigh_plates(world):
    pressed = world.overlaps(world["plates"], world["blocks"], radius_a=4, radius_b=4).a
    world["plates"].sprite_ref.frame = np.isin([0, 1], pressed).astype(int)
    if len(pressed) == 2 and "gate" in world:
        world.unwatch("plate")
        world["blocks"].get(es.SolidBox).pushable = False
        world.start(open_gate, world["gate"])


def open_gate(world, gate):
    world["hero"].animator.play("idle")
    world.camera.shake(2, 1)
    yield world.tween(gate, "scale", to=(1, 0), duration=1)
    gate.despawn()


def take_stone(world, hero):
    world["stone"].despawn()
    yield from receive(world, hero, "stone", "You have the [color=#a2ecf2]Dawnstone[/color]! Take it home.")


def add_room(name):
    def setup(world):
        hero = world["hero"]
        world.add_system(play)
        world.watch(hero, [world[room] for room in ROOMS if room in world], name="door")
        world.on("entered", lambda event: world.start(travel, event.other.name, name), name="door")
        world.watch(hero, world["coins"], name="coin")
        world.on("entered", lambda event: pocket(world, event.other), name="coin")
        for foes in (world[kind] for kind in FOES if kind in world):
            world.watch(hero, foes, box_a="sword", name="cut")
            world.watch(hero, foes, name="touch")
        world.on("entered", lambda event: strike(world, hero, event.other), name="cut")
        world.on("entered", lambda event: suffer(world, hero, event.other), name="touch")
        if name == "woods":
            for bat in world["bats"]:
                world.start(swoop, bat, target=bat, restart=True)
        elif name == "crypt":
            world.watch(world["plates"], world["blocks"], radius_a=4, radius_b=4, name="plate")
            for kind in ("entered", "exited"):
                world.on(kind, lambda event: weigh_plates(world), name="plate")
            world.watch(hero, world["stone"], radius_a=30, radius_b=1, name="stone")
            world.on("entered", lambda event: world.start(take_stone, hero), name="stone")

    def enter(world, came_from=None):
        hero = world["hero"]
        hero.sprite_ref.sprite = "hero" if game.state.bag["sword"] else "unarmed"
        if came_from:
            door = world[came_from].transform.position
            hero.transform.position = door + (world.size / 2 - door).normalized() * 36
        for (light,) in world.query(es.Light):
            light.intensity = float(game.state.night)
        if name != "crypt":
            world.lighting.ambient = NIGHT if game.state.night else "white"
        elif "gate" in world:  # a block that was pushed into a corner comes back
            world["blocks"].transform.position = [(168, 198), (312, 198)]
        if name == "woods" and not game.state.night:
            world.start(dusk, hero)

    game.add(name, HERE / f"{name}.toml", setup, enter=enter, keep=True)


@game.scene("title", HERE / "title.toml", save=False)
def title(world):
    menu = world.menu("title")
    menu["continue"].enabled = slot.exists()
    while (choice := (yield lambda: menu.chosen)) == "continue":
        try:
            with game.fade():
                game.load(slot)
            return
        except es.EcsSpritesError:
            yield world.say("The saved game cannot be read.")
    if choice == "quit":
        game.quit()
        return
    game.state = Progress()
    game.forget()
    with game.fade():
        game.switch("village")


for room in ROOMS:
    add_room(room)


@game.scene("bag", HERE / "bag.toml", save=False)
def bag(world):
    menu = world.menu("bag")
    menu.items = [
        {"name": item, "icon": "item", "frame": frame, "text": str(count) if count > 1 else ""}
        for frame, item in enumerate(ITEMS)
        if (count := game.state.bag[item])
    ]

    @world.add_system
    def choose(world, dt):
        world["about"].get(es.Text).text = ITEMS.get(menu.focus or "", "It is empty.")
        if menu.chosen == "potion" or world.input.pressed("menu_back"):
            game.pop(menu.chosen)


@game.scene("pause", HERE / "pause.toml", save=False)
def pause(world):
    menu = world.menu("pause")
    menu["save"].enabled = game.can_save
    choice = yield lambda: menu.chosen
    game.pop()
    if choice == "save":
        game.save(slot)
        game.switch("title")


@game.scene("end", HERE / "end.toml")
def end(world):
    yield lambda: world.menu("end").chosen
    with game.fade():
        game.pop()
        game.switch("title")


if __name__ == "__main__":
    es.run(game)
