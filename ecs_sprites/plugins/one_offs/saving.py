"""The last step's draws as plain data. A scene that is covered takes no step in which to make them again."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import ChoiceField, Store, all_below, saved_name
from ecs_sprites.plugins.one_offs.queue import FIRST_UID, DrawnOn, OneOffs
from ecs_sprites.plugins.text import Strings, Text
from ecs_sprites.stage.sprite import FRAME, SPRITE, Layers, Library, SpriteRef


def queued_draws(store: Store) -> dict[str, Any]:
    """What the systems of the last step drew."""
    queue, known = store.resource(OneOffs), store.resource(Strings).known
    queue.flush()
    tables = {is_text: table for (in_step, is_text), table in queue.tables.items() if in_step and table.count}
    keys = {
        n for x in (Text.text, Text.font) for n in (tables[True].read(x).tolist() if True in tables else ())
    }
    return {
        "tables": [
            {
                "text": is_text,
                "order": table.uids[: table.count] - FIRST_UID,
                "values": {saved_name(x): table.read(x) for x in table.columns if not table.untouched(x)},
            }
            for is_text, table in tables.items()
        ],
        "sprites": store.resource(Library).names if False in tables else [],
        "layers": {name: layer.order for name, layer in store.resource(Layers).named.items() if tables},
        "strings": sorted(known[key] for key in keys),
    }


def queue_again(store: Store, data: dict[str, Any]) -> None:
    """Queue what `queued_draws` gave, less any art that this world lacks. The data may be damaged."""
    queue, library, layers = (store.resource(OneOffs), store.resource(Library), store.resource(Layers).named)
    sprites = np.array([library.ids[x] if x in library.usable else -1 for x in data["sprites"]], SPRITE.dtype)
    for text in data["strings"]:
        store.resource(Strings).key_of(text)
    for saved in data["tables"]:
        table, order = queue._table(True, bool(saved["text"])), saved["order"].astype(np.int64)
        values = {}
        for field in table.columns:
            column = np.asarray(saved["values"].get(saved_name(field), field.default), field.dtype)
            values[field] = np.broadcast_to(column, (len(order), *field.shape))
            if isinstance(field, ChoiceField) and not all_below(values[field].copy(), len(field.choices)):
                raise ValueError("malformed draws")
        kept, before = np.ones(len(order), bool), values[SpriteRef.layer]
        if not saved["text"]:
            is_art = values[SpriteRef.shape] == 0
            numbers, frames = sprites[values[SPRITE][is_art]], values[FRAME][is_art]
            kept[is_art] = (numbers >= 0) & (frames >= 0) & (frames < library.frame_counts(numbers))
            values[SPRITE], values[FRAME] = np.zeros(len(order), SPRITE.dtype), values[FRAME] * is_art
            values[SPRITE][is_art] = numbers
        for name in data["layers"].keys() & layers.keys():
            moved = np.where(before == data["layers"][name], layers[name].order, values[SpriteRef.layer])
            values[SpriteRef.layer] = moved.astype(before.dtype)
        table.append(FIRST_UID + order[kept], {field: each[kept] for field, each in values.items()})
        if (values[DrawnOn.uid] >= 0).any():
            queue.owners[True].update(store.tables_with())
        queue.singles.uid = max(queue.singles.uid, FIRST_UID + int(order.max()) + 1)
