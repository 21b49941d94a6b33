"""A packed sprite as TexturePacker hash JSON, one document for each page."""

from collections.abc import Mapping, Sequence
from typing import Any

from ecs_sprites.assets.directions import plain_turns
from ecs_sprites.assets.naming import UntimedAction
from ecs_sprites.assets.packing.atlas import Atlas
from ecs_sprites.assets.sprite import SpriteDef

FORMAT = 1


def describe_pages(
    sprite: SpriteDef, atlas: Atlas, file_names: Sequence[tuple[str, str]]
) -> list[dict[str, Any]]:
    """The documents for `atlas`, whose regions are `sprite`'s frames. Each page has a JSON and a PNG name."""
    keys = _unique(sprite.frame_names)
    documents: list[dict[str, Any]] = [
        {
            "frames": {},
            "meta": {
                "app": "ecs-sprites",
                "image": image_name,
                "format": "RGBA8888",
                "size": {"w": page.width, "h": page.height},
                "scale": "1",
            },
        }
        for page, (_, image_name) in zip(atlas.pages, file_names, strict=True)
    ]
    for number, region in atlas.regions.items():
        (width, height), (full_width, full_height) = region.size, region.source_size
        anchor_x, anchor_y = sprite.anchor_of(number)
        documents[region.page]["frames"][keys[number]] = {
            "frame": {"x": region.x, "y": region.y, "w": width, "h": height},
            "rotated": region.rotated,
            "trimmed": region.size != region.source_size,
            "spriteSourceSize": {"x": region.offset[0], "y": region.offset[1], "w": width, "h": height},
            "sourceSize": {"w": full_width, "h": full_height},
            "pivot": {"x": anchor_x / (full_width or 1), "y": anchor_y / (full_height or 1)},
        }
    first = documents[0]
    first["animations"] = {name: [keys[n] for n in action.frames] for name, action in sprite.actions.items()}
    first["meta"] = first.pop("meta")  # last, where other tools put it
    if len(documents) > 1:
        first["meta"]["related_multi_packs"] = [json_name for json_name, _ in file_names[1:]]
    first["meta"]["ecs_sprites"] = _beyond_the_standard(sprite, keys)
    return documents


def _beyond_the_standard(sprite: SpriteDef, keys: Sequence[str]) -> dict[str, Any]:
    """What TexturePacker's format has no place for."""
    return {
        "format": FORMAT,
        "name": sprite.name,
        "filter": sprite.filter,
        "frames": [
            {"key": key, "name": frame.name, "anchor": list(sprite.anchor_of(number))}
            | ({} if frame.duration is None else {"duration": frame.duration})
            | ({} if frame.nine_slice is None else {"nine_slice": list(frame.nine_slice)})
            for number, (key, frame) in enumerate(zip(keys, sprite.frames, strict=True))
        ],
        "actions": {name: action.options() for name, action in sprite.actions.items()},
        "action_order": list(sprite.actions),
        "untimed": [name for name, action in sprite.actions.items() if isinstance(action, UntimedAction)],
        "boxes": plain_marks(sprite.boxes),
        "points": plain_marks(sprite.points),
        "body": None if sprite.body is None else list(sprite.body),
        "machine": None if sprite.machine is None else sprite.machine.options,
        **({"sounds": dict(sprite.sounds)} if sprite.sounds else {}),
        **plain_turns(sprite.directions, sprite.turns),
    }


def plain_marks(marks: Mapping[str, Mapping[int, Sequence[float]]]) -> dict[str, dict[str, list[float]]]:
    """Boxes or points by name and frame number, as JSON can hold them."""
    return {
        name: {str(number): list(by_frame[number]) for number in sorted(by_frame)}
        for name, by_frame in marks.items()
    }


def _unique(names: Sequence[str]) -> list[str]:
    """The names, with a repeat of ``x`` changed to ``x~2``, ``x~3`` and so on."""
    taken = set(names)
    last: dict[str, int] = {}
    keys = []
    for name in names:
        key = name
        if name in last:
            while key in taken:
                last[name] += 1
                key = f"{name}~{last[name]}"
            taken.add(key)
        last.setdefault(name, 1)
        keys.append(key)
    return keys
