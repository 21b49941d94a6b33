"""Plain components in a pickled snapshot."""

from __future__ import annotations

import pickle
from typing import Any

from ecs_sprites.errors import SaveError
from ecs_sprites.state.plain import Decoder, Encoder


def pickled_components(entities: list[Any], owner: Any) -> Any:
    """Esper entities in a form that pickle can take, even if they hold chains that are too long for it."""
    try:
        return pickle.dumps(entities)
    except RecursionError:
        encoder = Encoder(owner, lambda array: array)
        flat = [(id, n, {k: encoder.component(c) for k, c in held.items()}) for id, n, held in entities]
        return flat, list(encoder.classes.values()), encoder.parts, encoder.attributes()
    except Exception:
        for component in (each for _, _, held in entities for each in held.values()):
            try:
                pickle.dumps(component)
            except Exception as error:
                raise SaveError(
                    f"the {type(component).__name__} component cannot be pickled: {error}"
                ) from error
        raise


def snapshot_from(kind: type, fields: dict[str, Any], pickled: Any) -> Any:
    """The snapshot that has `fields`, and the entities that `pickled_components` gave."""
    if isinstance(pickled, bytes):
        return kind(**fields, _esper=pickle.loads(pickled))
    flat, classes, *rest = pickled
    decoder = Decoder(fields["_owner"], classes, lambda dtype, shape, array: array, *rest)
    entities = [(id, n, {k: decoder.decode(c) for k, c in held.items()}) for id, n, held in flat]
    return kind(**fields, _esper=entities)
