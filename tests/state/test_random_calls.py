"""Twin worlds get the same random calls. One is also looked at, rewound, saved, copied and interrupted."""

import copy
import os
import pickle
import sys
import warnings
from collections import Counter

import pytest

import ecs_sprites as es
from tests.sprites import assert_sound
from tests.state.random_calls import CALLS, CLASSES, LOOKS, Play, functions, make_call, new_world

GAMES = int(os.environ.get("ECS_SPRITES_RANDOM_GAMES", 8))
LENGTH, STRETCH = 200, 20


class Twin:
    """The world that is meddled with. Each `meddle_` method must leave it in the state that it found."""

    def __init__(self, folder, seed):
        self.folder, self.seed, self.done = folder, seed, 0
        self.world, self.dice = new_world(folder, seed), Play(None, folder, seed)
        self.snapshots, self.diary = [(0, self.world.snapshot())], []

    def advance(self):
        call, _ = make_call(self.world, self.folder, f"{self.seed} {self.done}")
        self.diary.append(f"{self.done} {call.__name__}")
        self.done += 1

    def meddle(self):
        names = [name for name in vars(Twin) if name.startswith("meddle_")]
        name = self.dice.choice(names) if self.dice.chance(0.3) else "meddle_look"
        self.diary.append(name)
        getattr(self, name)()

    def meddle_look(self):
        self.diary.append(make_call(self.world, self.folder, self.dice.random(), LOOKS)[0].__name__)

    def meddle_snapshot(self):
        self.snapshots = [*self.snapshots[-1:], (self.done, self.world.snapshot())]

    def meddle_replay(self):
        end, (self.done, snapshot) = self.done, self.dice.choice(self.snapshots)
        self.world.restore(snapshot)
        while self.done < end:
            self.advance()

    def meddle_stray(self):
        snapshot = self.world.snapshot()
        for _ in range(5):
            make_call(self.world, self.folder, self.dice.random())
        self.world.restore(snapshot)

    def meddle_save(self):
        path = self.folder / "game.esw"
        self.world.save(path, art=self.dice.chance(0.5))
        if self.dice.chance(0.5):
            before, self.world = self.world.input, new_world(self.folder, self.seed)
            for action, keys in before.rebound.items():  # the player's, which no load brings
                self.world.input.rebind(action, *keys)
            for action, keys in before.bindings.items():
                self.world.input.bind(action, *keys)
        self.world.load(path, CLASSES)

    def meddle_copy(self):
        clone = self.dice.choice([copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
        original, (self.world, self.snapshots) = self.world, clone((self.world, self.snapshots))
        original.step()

    def meddle_interrupt(self):
        snapshot = self.world.snapshot()
        if interrupt_a_step(self.world, self.dice.randrange(200)) and self.world._store.interrupted:
            with pytest.raises(es.SaveError, match="interrupted"):
                self.world.save(self.folder / "game.esw")
        self.world.restore(snapshot)


def interrupt_a_step(world, calls):
    """Step, with a Ctrl-C at the start of the function that is called after so many others, if any is."""

    def trace(frame, event, argument):
        nonlocal calls
        if world._store.stepping and frame.f_globals.get("__name__", "").startswith("ecs_sprites.plugins"):
            calls -= 1
            if calls < 0 and frame.f_code.co_name[0] != "<":
                raise KeyboardInterrupt

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        world.step(0.1)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize("seed", range(GAMES))
def test_twins_stay_alike(seed, tmp_path):
    plain, twin = new_world(tmp_path, seed), Twin(tmp_path, seed)
    for number in range(LENGTH):
        make_call(plain, tmp_path, f"{seed} {number}")
        twin.advance()
        twin.meddle()
        if number % STRETCH == STRETCH - 1:
            assert_sound(twin.world)
            for check in functions("check"):
                check(Play(twin.world, tmp_path, seed))
            assert twin.world.state_hash() == plain.state_hash(), ", ".join(twin.diary)
            twin.diary.clear()
    twin.world.save(tmp_path / "end.esw")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*which setup= did not add again")
        assert es.load_world(tmp_path / "end.esw", CLASSES).state_hash() == twin.world.state_hash()


def test_no_call_is_always_refused(tmp_path):
    taken = Counter()
    for seed in range(20):
        world = new_world(tmp_path, seed)
        for number in range(60):
            make_call(world, tmp_path, f"{seed} {number}")
        for each in (*LOOKS, *CALLS):
            if not taken[each]:
                taken[each] += any(make_call(world, tmp_path, n, [each])[1] for n in range(5))
        if all(taken.values()):
            break
    assert [each.__name__ for each in taken if not taken[each]] == []
