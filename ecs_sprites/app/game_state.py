"""The user's object that is a game's state: changing it in place, and finding how play has changed it."""

import hashlib
import json
from collections import deque
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from ecs_sprites.state.archive import SCENES, ArchiveWriter
from ecs_sprites.state.plain import Decoder, Encoder, digest

Inputs = dict[tuple[str, Any], Any]
"""What a setup function may go by: each part of the state, and each keyword."""
Changes = tuple[Inputs, list[tuple[str, Any]]]
"""The earlier values of the inputs that have changed, and the keys of those that are new."""
_WHOLE = ("whole", None)
_CONTAINERS = (dict, list, set, deque)


def digest_of(*values: Any) -> str:
    """A hash of users' objects."""
    encoder = Encoder(None, digest, for_hash=True)
    text = json.dumps([[encoder.component(each) for each in values], encoder.parts])
    return hashlib.sha256(text.encode()).hexdigest()


def inputs_of(state: Any, arguments: Mapping[str, Any]) -> Inputs:
    """A state that is neither a dict nor an ordinary object is one part."""
    items, attributes = contents_of(state)
    parts = items if isinstance(state, dict) else attributes
    found = {_WHOLE: state} if parts is None else {("part", key): parts[key] for key in parts}
    return found | {("keyword", key): each for key, each in arguments.items()}


def copy_of(inputs: Inputs) -> Inputs:
    """A deep copy. Unlike `deepcopy`, it raises at whatever a save cannot hold, such as a window."""
    arrays = ArchiveWriter(SCENES, None)
    encoder = Encoder(None, arrays.put_array)
    data = encoder.component(inputs)
    decoder = Decoder(None, encoder.classes.values(), arrays.get_array, encoder.parts, encoder.attributes())
    return decoder.decode(data)


def changes_since(old: Inputs, new: Inputs) -> Changes:
    """What leads back from `new` to `old`."""
    changed = {key: x for key, x in old.items() if key not in new or digest_of(x) != digest_of(new[key])}
    return changed, [key for key in new if key not in old]


def undo(changes: Changes, state: Any, arguments: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The earlier state and keywords. The state is changed in place if it has parts."""
    old = {key: x for key, x in inputs_of(state, arguments).items() if key not in changes[1]} | changes[0]
    parts, keywords = ({key: x for (at, key), x in old.items() if at == kind} for kind in ("part", "keyword"))
    if _WHOLE not in old:
        put_contents(state, (parts, parts))
    return old.get(_WHOLE, state), keywords


def can_refill(value: Any) -> bool:
    """Whether it is a container or an ordinary object."""
    is_ordinary = type(value).__new__ is object.__new__
    return is_ordinary or isinstance(value, (*_CONTAINERS, SimpleNamespace))


def contents_of(value: Any) -> tuple[Any, dict[str, Any] | None]:
    """The items of a container, or else the attributes of an ordinary object, one level deep."""
    if isinstance(value, _CONTAINERS):
        return value.copy(), None
    if not can_refill(value):
        return None, None
    state: Any = object.__getstate__(value)
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    return None, {**(attributes or {}), **(slots or {})}


def put_contents(value: Any, contents: tuple[Any, dict[str, Any] | None] = (None, None)) -> None:
    """Make `value` hold what `contents_of` gave; by default, nothing."""
    items, attributes = contents
    if isinstance(value, _CONTAINERS):
        value.clear()
        if items:
            value.update(items) if isinstance(value, dict | set) else value.extend(items)
    elif can_refill(value):
        getattr(value, "__dict__", {}).clear()
        for name, each in (attributes or {}).items():
            object.__setattr__(value, name, each)
