"""What must hold of a world's storage. Tests check it after each change, and a load before it is trusted."""

import warnings
from collections.abc import Iterator

import numpy as np

from ecs_sprites.ecs.field import saved_name
from ecs_sprites.ecs.fields import ChoiceField
from ecs_sprites.ecs.lookup import all_below
from ecs_sprites.ecs.plugin import FAULTS
from ecs_sprites.ecs.resource import Clock
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import EcsSpritesWarning, SaveError, UsageError
from ecs_sprites.timebase import MAX_SPEED, MAX_TICKS, RATE_ONE

INTERRUPTED = "the world was interrupted in the middle of a change"
_MEND = "restore a snapshot or load a save"


def broken_invariants(store: Store) -> Iterator[str]:
    """Describe each thing that is wrong. Later checks may rely on earlier ones, so stop at the first."""
    tables = store.tables_with()
    uids = [table.uids[: table.count] for table in tables]
    every = np.sort(np.concatenate([np.array(list(store.groups), np.int64), *uids]))
    if not all_below(every, store.next_uid) or (every[1:] == every[:-1]).any() or store.next_uid > 2**60:
        yield "two entities have one id, or an id was never given out"
    if any((each[1:] <= each[:-1]).any() for each in uids):
        yield "rows are out of spawn order"
    generations = list(store.generations)
    if not generations or generations[0][0] != 0 or generations != sorted(generations):
        yield "the generations are out of order"
    if not np.isin(list(store.name_of), every).all() or len(store.name_of) != len(store.uid_named):
        yield "a name belongs to no entity"
    clock = store.resource(Clock)
    bounds = (clock.now, MAX_TICKS), (clock.rate, MAX_SPEED * RATE_ONE), (clock.carry, RATE_ONE - 1)
    if not all(0 <= value <= most for value, most in bounds):
        yield "the clock is out of range"
    for table in tables:
        for field in table.columns:
            if isinstance(field, ChoiceField) and not all_below(table.read(field), len(field.choices)):
                yield f"{saved_name(field)} is out of range"
    for faults in store.send(FAULTS):
        yield from faults
    yield from store.link.faults()


def require_sound(store: Store) -> None:
    """Refuse a world that has come from a file, if anything is wrong with it."""
    for fault in broken_invariants(store):
        raise SaveError(f"the saved world is damaged: {fault}")


def check_invariants(store: Store) -> None:
    """After an interrupt, raise if the world is plainly broken, and else warn: not all harm can be seen."""
    if store.interrupted:
        try:
            fault = next(broken_invariants(store), None)
        except Exception as error:
            fault = str(error)
        if fault is not None:
            raise UsageError(f"{INTERRUPTED}, and is not whole ({fault}); {_MEND}")
        warnings.warn(f"{INTERRUPTED}, and may not be whole; {_MEND}", EcsSpritesWarning, stacklevel=5)
