"""Plain components in a pickled snapshot."""

import io
import pickle
from contextlib import suppress
from enum import Enum
from inspect import isfunction
from typing import Any

from ecs_sprites.ecs.handles import Handle
from ecs_sprites.errors import SaveError
from ecs_sprites.state.plain import Decoder, Encoder


class _Pickler(pickle.Pickler):
    """Notes objects that hash by their attributes. In a cycle, pickle hashes one before it has them."""

    has_own_hashes = False

    def reducer_override(self, value: Any) -> Any:
        self.has_own_hashes |= isfunction(type(value).__hash__) and not isinstance(value, Handle | Enum)
        return NotImplemented


def pickled_components(entities: list[Any], owner: Any) -> Any:
    """Esper entities in a form that pickle can take, even if they hold long chains or rings."""
    pickler = _Pickler(stream := io.BytesIO())
    try:
        pickler.dump(entities)
    except RecursionError:
        return _encoded(entities, owner)
    except Exception:
        for component in (each for _, _, held in entities for each in held.values()):
            try:
                pickle.dumps(component)
            except Exception as error:
                name = type(component).__name__
                raise SaveError(f"the {name} component cannot be pickled: {error}") from error
        raise
    if pickler.has_own_hashes:
        with suppress(SaveError):  # they hold more than plain data
            return _encoded(entities, owner)
        try:
            pickle.loads(stream.getvalue())
        except Exception as error:
            raise SaveError(f"the plain components could not be unpickled: {error}") from error
    return stream.getvalue()


def _encoded(entities: list[Any], owner: Any) -> tuple[Any, ...]:
    encoder = Encoder(owner, lambda array: array)
    flat = [(id, n, {k: encoder.component(c) for k, c in held.items()}) for id, n, held in entities]
    return flat, list(encoder.classes.values()), encoder.parts, encoder.attributes()


def snapshot_from(kind: type, fields: dict[str, Any], pickled: Any) -> Any:
    """The snapshot that has `fields`, and the entities that `pickled_components` gave."""
    if isinstance(pickled, bytes):
        return kind(**fields, _esper=pickle.loads(pickled))
    flat, classes, *rest = pickled
    decoder = Decoder(fields["_owner"], classes, lambda dtype, shape, array: array, *rest)
    entities = [(id, n, {k: decoder.decode(c) for k, c in held.items()}) for id, n, held in flat]
    return kind(**fields, _esper=entities)
