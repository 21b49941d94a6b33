"""Random calls across all plugins. A plugin joins in with a file `calls.py` anywhere under tests/.

Each function there takes a `Play`, and is found by its name. What it does may depend only on the world's
state and on the `Play`'s random choices, since it is replayed on copies of the world.

- `setup` adds what the calls need to a new world.
- `options` returns keywords that a spawn may be given, each with a value.
- `call_...` changes the world. It may raise `UsageError`, `DeadEntityError` or `UnknownNameError`.
  With an attribute `weight`, it is so many times as likely as the others.
- `look_...` must change nothing: only one of two twin worlds is looked at.
- `check` asserts what must always hold.
"""

import importlib
import random
from contextlib import suppress
from pathlib import Path

import ecs_sprites as es

TESTS = Path(__file__).resolve().parents[1]
MODULES = [
    importlib.import_module(".".join(path.relative_to(TESTS.parent).with_suffix("").parts))
    for path in sorted(TESTS.rglob("calls.py"))
]
REFUSALS = (es.UsageError, es.DeadEntityError, es.UnknownNameError)
SIZE = (64, 48)


def functions(prefix):
    return [
        each
        for module in MODULES
        for name, each in vars(module).items()
        if name.startswith(prefix) and getattr(each, "__module__", None) == module.__name__
    ]


CALLS, LOOKS = functions("call_"), functions("look_")
CLASSES = [kind for module in MODULES for kind in getattr(module, "CLASSES", ())]
"""The classes that saved worlds hold: a file lists its own as `CLASSES`."""


class Play(random.Random):
    """A world, a folder for files, and seeded choices among what the world has."""

    def __init__(self, world, folder, seed):
        super().__init__(seed)
        self.world, self.folder = world, folder

    def one(self, *components):
        """An entity that has `components`: a lone one or a member."""
        store = self.world._store
        tables = sorted(store.tables_with(*components), key=lambda table: table.uids[0])
        if not tables:
            raise es.UsageError("there is none")
        table = self.choice(tables)
        entity = store.handle(int(table.uids[self.randrange(table.count)]), table)
        if not all(map(entity.has, components)):
            raise es.UsageError("this member lacks one")
        return entity

    def group(self, *components):
        """A group that has `components`, which may be empty."""
        store = self.world._store
        uids = sorted(n for n, t in store.groups.items() if all(map(t.holds, components)))
        if not uids:
            raise es.UsageError("there is none")
        return store.handle(self.choice(uids))

    def target(self, *components):
        """An entity or a group."""
        return self.choice([self.one, self.group])(*components)

    def where(self, target):
        """A value for `where=`."""
        if isinstance(target, es.Entity) or self.chance(0.5):
            return True
        return [index for index in range(len(target)) if self.chance(0.5)]

    def point(self):
        return (self.randrange(SIZE[0]), self.randrange(SIZE[1]))

    def chance(self, share):
        return self.random() < share

    def options(self, share=0.15):
        """Some of every plugin's spawn keywords."""
        offered = {}
        for options in functions("options"):
            with suppress(*REFUSALS):
                offered.update(options(self))
        return {key: value for key, value in offered.items() if self.chance(share)}


def new_world(folder, seed, kind=es.World):
    world = kind(SIZE, seed)
    for setup in functions("setup"):
        setup(Play(world, folder, seed))
    return world


def make_call(world, folder, seed, among=CALLS):
    """Make the call that `seed` stands for. Returns its function, and whether the world took it."""
    play = Play(world, folder, seed)
    call = play.choices(among, [getattr(each, "weight", 1) for each in among])[0]
    try:
        call(play)
    except REFUSALS:
        return call, False
    return call, True
