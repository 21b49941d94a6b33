"""Common calls on one entity, each beside what an Arcade game would do.

    python -m benchmarks.calls [--tiny]

Each time is the best of several, in microseconds for one call.
"""

from __future__ import annotations

import argparse
import timeit
from typing import Any

import ecs_sprites as es
from benchmarks import workloads as work

CALLS = {
    "spawn": ("world.spawn('moth', position=(9, 9))", "sprites.append(Sprite(textures[0], 1, 9, 9))"),
    "read the position": ("x, y = one.transform.position", "x, y = one.position"),
    "add to x": ("one.transform.position.x += 1", "one.center_x += 1"),
    "set the colour": ("one.sprite_ref.color = (turn & 255, 9, 9)", "one.color = (turn & 255, 9, 9)"),
    "play the same action": ("one.animator.play('walk')", "one.texture = textures[0]"),
    "play another action": ("one.animator.play(actions[turn & 1])", "one.texture = textures[turn & 1]"),
    "test two that overlap": ("assert world.overlaps(one, near)", "assert collide(one, near)"),
    "test two far apart": ("assert not world.overlaps(one, far)", "assert not collide(one, far)"),
    "a step with three sprites": ("world.step()", "sprites.update(); sprites.update_animation()"),
}
PLACES = ((100, 100), (110, 105), (300, 100))


def ours() -> dict[str, Any]:
    world, actions = es.World(), ("walk", "attack")
    frames = {name: {"frames": list(work.HORDE_ACTIONS[name])} for name in actions}
    world.add_sprite("moth", es.load_sprite(work.art(), actions=frames))
    one, near, far = (world.spawn("moth", position=place) for place in PLACES)
    return {"world": world, "actions": actions, "one": one, "near": near, "far": far}


def theirs() -> dict[str, Any]:
    import pyglet

    pyglet.options.shadow_window = False
    import arcade

    textures = [
        arcade.Texture(each, hit_box_algorithm=arcade.hitbox.algo_bounding_box) for each in work.art()
    ]
    sprites: Any = arcade.SpriteList(lazy=True)
    sprites.extend([arcade.Sprite(textures[0], 1, *place) for place in PLACES])
    names = {"Sprite": arcade.Sprite, "collide": arcade.check_for_collision, "textures": textures}
    return {**names, "sprites": sprites, **dict(zip(("one", "near", "far"), sprites, strict=True))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="few calls, to see that all runs")
    count, repeats = (5, 1) if parser.parse_args().tiny else (1000, 15)
    print("| Call | Ours, µs | Arcade, µs |\n|---|--:|--:|")
    for name, codes in CALLS.items():
        best = [float("inf")] * 2
        for _ in range(repeats):
            for side, make in enumerate((ours, theirs)):
                loop = f"for turn in range({count}): {codes[side]}"
                best[side] = min(best[side], timeit.timeit(loop, number=1, globals=make()) / count * 1e6)
        print(f"| {name} | {best[0]:.2f} | {best[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
