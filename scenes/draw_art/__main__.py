"""Draw the art of the example scenes and the starter project: `python scenes/draw_art [FOLDER]`."""

from __future__ import annotations

import argparse
from pathlib import Path

import backdrop
import creatures
import effects
import hero
import horde
import pong
import props
import quest
import robot
import tiles
from canvas import Canvas


def pictures() -> dict[str, Canvas]:
    """Every image, by its path from the root of the repository."""
    shared = {
        "hero": hero.hero(),
        "bat": creatures.bat(),
        "swarm": creatures.moth(),
        "slime": creatures.slime(),
        "skeleton": creatures.skeleton(),
        "campfire": effects.campfire(),
        "torch": effects.torch(),
        "coin": effects.coin(),
        "sparkle": effects.sparkle(),
        "explosion": effects.explosion(),
        "puff": effects.puff(),
        "firefly": effects.firefly(),
        "glow": effects.glow(),
        "shadow": effects.shadow(),
        "bolt": effects.bolt(),
        "crystal": effects.crystal(),
        "portal": effects.portal(),
        "heart": effects.heart(),
        "health_frame": effects.health_frame(),
        "health_fill": effects.health_fill(),
        "panel": effects.panel(),
        "oak": props.tree("aAgGl", 1),
        "blossom": props.tree("3567p", 2),
        "rock": props.rock(28, 18),
        "pebble": props.rock(14, 10),
        "pillar": props.pillar(48),
        "pillar_short": props.pillar(28),
        "pine": props.pine(),
        "bush": props.bush(),
        "arch": props.arch(),
        "tent": props.tent(),
        "grass": props.grass(),
        "banner": props.banner(),
        "sky": backdrop.sky(),
        "clouds": backdrop.clouds(),
        "mountains": backdrop.mountains(),
        "castle": backdrop.castle(),
        "forest": backdrop.forest(),
        "ground": backdrop.ground(),
        "foreground": backdrop.foreground(),
    }
    return {
        **{f"scenes/art/{name}.png": canvas for name, canvas in shared.items()},
        "scenes/pong/pong.png": pong.parts(),
        "scenes/horde/ground.png": horde.ground(),
        "scenes/horde/wall.png": horde.wall(),
        **{f"scenes/quest/art/{name}.png": canvas for name, canvas in quest.pictures().items()},
        "scenes/quest/art/unarmed.png": hero.unarmed(),
        "scenes/platformer/tiles.png": tiles.tileset(),
        "scenes/platformer/lift.png": tiles.lift(),
        "scenes/platformer/shot.png": robot.shot(),
        "scenes/platformer/beetle.png": robot.beetle(),
        **{
            f"scenes/platformer/robot/{action}/{index:02}.png": frame
            for action, clip in robot.clips().items()
            for index, frame in enumerate(clip.frames)
        },
        "ecs_sprites/starter/art/hero.png": shared["hero"],
        "ecs_sprites/starter/art/coin.png": shared["coin"],
    }


def main() -> None:
    """Write every file under the folder named on the command line."""
    parser = argparse.ArgumentParser(prog="python scenes/draw_art", description=__doc__)
    repository = Path(__file__).resolve().parents[2]
    parser.add_argument("folder", nargs="?", type=Path, default=repository, help="default: the repository")
    root = parser.parse_args().folder
    for name, canvas in pictures().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        canvas.image().save(root / name, optimize=True)
    (root / "scenes/platformer/robot.sprite").write_bytes(robot.sprite_file(robot.clips()).encode("ascii"))


if __name__ == "__main__":
    main()
