"""Run, jump and shoot to the flag: python scenes/platformer/game.py"""

from pathlib import Path

import numpy as np

import ecs_sprites as es

RUN, JUMP, SHOT = 115, 325, 280  # pixels a second

game = es.Director()


@game.scene("play", Path(__file__).parent / "scene.toml")
def play(world):
    level, keys = world.maps["level"], world.input
    hero, beetles, shots, coins = (world[name] for name in ("hero", "beetles", "shots", "coins"))
    body, score, hazards = hero.get(es.Body), world["score"].get(es.Text), level.layers["hazards"]
    for group, kind in ((beetles, "beetle"), (coins, "coin")):
        places = level.positions(kind=kind)
        group.spawn(len(places), position=places)

    def arrive(at):
        hero.transform.position, hero.motion.velocity = at, (0, 0)
        hero.animator.play("beam", "land", "idle")

    def arriving():
        return hero.animator.playing("beam", "land")

    @world.add_system
    def steer(world, dt):
        if arriving():
            return
        run, fall = keys.axis("left", "right"), hero.motion.velocity[1]
        if keys.pressed("jump") and body.on_floor:
            fall = -JUMP
        elif keys.released("jump") and fall < 0:  # a short press is a low jump
            fall /= 2
        hero.motion.velocity, body.drop = (run * RUN, fall), keys.held("drop")
        flip = hero.sprite_ref.flip_x = run < 0 if run else hero.sprite_ref.flip_x
        aim = 0.35 if keys.pressed("fire") else hero.animator.get("aim") - dt
        hero.animator.set(moving=run != 0, grounded=body.on_floor, aim=aim)
        if keys.pressed("fire"):
            hero.animator.trigger("fire")
            shots.spawn(position=hero.point("muzzle"), velocity=(-SHOT if flip else SHOT, 0), flip_x=flip)

    @world.add_system
    def patrol(world, dt):
        speed = beetles.motion.velocity[:, 0]
        ahead = beetles.transform.position + np.column_stack((np.sign(speed) * 7, np.ones(len(beetles))))
        ground = world.raycast(ahead - (0, 2), ahead + np.array((0, 20)))  # far enough down to see a slope
        speed[np.isinf(ground.distance) | (hazards.tile_at(ahead - (0, 2)) > 0)] *= -1
        beetles.sprite_ref.flip_x = np.where(speed, speed < 0, beetles.sprite_ref.flip_x)

    def finish(group, action, rows):
        group.animator.play(action, where=rows, despawn=True)
        group.motion.velocity[rows] = 0

    @world.add_system
    def fight(world, dt):
        (x, y), walking = hero.transform.position, beetles.animator.playing("walk")
        touched = world.overlaps(hero, beetles, where_b=walking).b
        spent, hit = world.overlaps(shots, beetles, where_a=shots.animator.playing("fly"), where_b=walking)
        finish(beetles, "die", hit)
        finish(shots, "hit", spent)
        finish(shots, "hit", shots.get(es.Body).on_wall)
        if len(touched) and (hero.motion.velocity[1] > 0 or arriving()):  # it came down on them
            finish(beetles, "die", touched)
            hero.motion.velocity[1] = -JUMP / 2
        elif len(touched) or hazards.tile_at((x, y - 4)):
            checkpoints = level.positions(kind="checkpoint").tolist()
            arrive(max((at for at in checkpoints if at[0] <= x), default=min(checkpoints)))

    @world.add_system
    def collect(world, dt):
        taken = world.overlaps(hero, coins).b
        score.text = int(score.text) + len(taken)
        coins.despawn(taken)
        if "goal" in world and world.overlaps(hero, world["goal"]):
            world["goal"].despawn()
            world["banner"].get(es.Text).text = f"YOU MADE IT in {world.time:.1f} s! Enter plays again"
        if keys.pressed("again"):
            game.switch("play")

    arrive(world["start"].transform.position)


if __name__ == "__main__":
    es.run(game)
