"""The kernel against one tween at a time in plain Python, and on fields of every kind."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.plugins.tweens.system import RunningTweens
from tests.plugins.tweens.easing import EASINGS
from tests.sprites import assert_sound, make_world


class Stats(es.Component):
    heat = es.Field(np.float64)
    ammo = es.Field(np.int16)
    huge = es.Field(np.uint64)
    grid = es.Field(np.float32, (2, 2))
    ready = es.Field(bool)


class Tag(es.Component):
    pass


@dataclass
class Plain:
    how: str
    goal: float
    begin: float
    duration: float
    easing: str
    mode: str
    repeat: Any
    cutoff: float = np.inf
    memo: Any = None

    def apply(self, value, now):
        """The new value, and the time at which it finished if it has."""
        if not self.begin <= now or not self.begin < self.cutoff:
            return value, None
        passes, end = (min(now, self.cutoff) - self.begin) / self.duration, None
        most = 1 if self.mode == "once" else self.repeat or np.inf
        if passes >= most:
            eased, end = most % 2 if self.mode == "pingpong" else 1, self.begin + most * self.duration
        else:
            back = self.mode == "pingpong" and passes % 2 >= 1
            eased = float(EASINGS[self.easing](np.float64(1 - passes % 1 if back else passes % 1)))
        if self.how == "by":
            self.memo = self.goal * eased
            return value + self.memo, end
        self.memo = value if self.memo is None else self.memo
        return self.memo + (self.goal - self.memo) * eased, end


@pytest.mark.parametrize("seed", range(20))
def test_random_tweens_match_the_model(seed, tmp_path):
    rng, world = random.Random(seed), make_world()
    world.enable_events("tweened")
    entities = [*world.spawn_many("s", 6, Stats), *(world.spawn("s", Stats) for _ in range(3))]
    values, running = dict.fromkeys(entities, 0.0), {each: [] for each in entities}
    for _ in range(60):
        entity, choice = rng.choice(list(values)), rng.random()
        if choice < 0.7:
            mode = rng.choice(["once", "once", "loop", "pingpong"])
            keys = {"duration": rng.randint(1, 8) / 8, "easing": rng.choice(list(EASINGS)), "mode": mode}
            keys["repeat"] = None if mode == "once" else rng.choice([None, 1, 2, 3])
            how, goal, delay = rng.choice(["to", "by"]), rng.randint(-99, 99), rng.randint(0, 4) / 4
            given = {key: value for key, value in keys.items() if value is not None}
            world.tween(entity, rng.choice([Stats.heat, "Stats.heat"]), delay=delay, **{how: goal}, **given)
            for earlier in running[entity] if how == "to" else ():
                earlier.cutoff = min(earlier.cutoff, world.time + delay)
            running[entity].append(Plain(how, goal, world.time + delay, **keys))
            running[entity][-1].apply(values[entity], world.time)
        elif choice < 0.75:
            world.stop_tweens(entity)
            running[entity].clear()
        elif choice < 0.8 and len(values) > 1:
            entity.despawn()
            del values[entity]
        elif choice < 0.9:
            entity.add(Tag)
        elif choice < 0.97:
            world.restore(world.snapshot())
        else:
            before = world.state_hash()
            world.save(tmp_path / "world.esw")
            world.load(tmp_path / "world.esw")
            assert world.state_hash() == before
        world.step(rng.randint(0, 6) / 16)
        ends = []
        for place, each in enumerate(entities):
            if each not in values:
                continue
            values[each] -= sum(tween.memo or 0 for tween in running[each] if tween.how == "by")
            for tween in list(running[each]):
                values[each], end = tween.apply(values[each], world.time)
                ends += [] if end is None else [(end, place)]
                if end is not None or tween.cutoff <= world.time:
                    running[each] = [other for other in running[each] if other is not tween]
            assert each.get(Stats).heat == pytest.approx(values[each], abs=1e-9)
            assert world.tweening(each) == bool(running[each])
        assert [(e.time, entities.index(e.entity)) for e in world.events if e.kind == "tweened"] == sorted(
            ends
        )
    assert_sound(world)


@pytest.mark.parametrize("seed", range(10))
def test_a_large_group_ends_as_it_does_when_restored_before_every_step(seed):
    """Only tweens that have run before take the path for long, steady runs."""
    worlds = make_world(), make_world()
    for world in worlds:
        rng, group = random.Random(seed), world.spawn_many("s", 1500)
        for _ in range(40):
            choice, some = rng.random(), rng.choice([True, slice(300, 900), [rng.randrange(1000)]])
            if choice < 0.25:
                keys = rng.choice([{}, {"mode": "loop"}, {"mode": "pingpong", "repeat": 3}])
                keys |= {rng.choice(["to", "by"]): 99, "delay": rng.choice([0, 0.2]), "where": some}
                spread = {"min": 0.5, "max": rng.choice([0.5, 0.7])}
                world.tween(group, rng.choice(["rotation", "alpha"]), duration=spread, **keys)
            elif choice < 0.3:
                world.stop_tweens(group, where=some)
            elif choice < 0.4:
                group.despawn([rng.randrange(1000)])
            if world is worlds[0]:
                world.restore(world.snapshot())
            world.step(0.05)
    assert worlds[0].state_hash() == worlds[1].state_hash()


@pytest.mark.parametrize("easing", EASINGS)
def test_an_easing_has_the_bits_of_the_model(easing):
    world, phases = make_world(), np.arange(1000) / 1000
    group = world.spawn_many("s", len(phases), Stats)
    world.tween(group, Stats.heat, by=1, duration=1, easing=easing, phase=phases)
    assert (
        group.get(Stats).heat.astype(np.float32).tolist()
        == EASINGS[easing](phases).astype(np.float32).tolist()
    )


def test_any_numeric_field_tweens_and_stays_in_its_range():
    world = make_world()
    one = world.spawn("s", Stats, velocity=(0, 0), crop=(0, 0, 4, 4))
    goals = {"velocity": (8, 0), "spin": 4, "flash": "#ffffff80", "crop": (0, 0, 2, 4), "Stats.grid": 6}
    for name, goal in goals.items():
        world.tween(one, name, to=goal, duration=2)
    world.tween(one, "speed", by=-8, duration=2)
    world.tween(one, Stats.ammo, by=99_999, duration=2)
    world.tween(one, Stats.huge, by=-9, duration=2)
    world.step(1)
    look, stats = one.sprite_ref, one.get(Stats)
    assert (one.motion.velocity, one.motion.spin, one.animator.speed) == ((4, 0), 2, 0)
    assert (look.flash, look.crop) == ((128, 128, 128, 64), (0, 0, 3, 4))
    assert (stats.ammo, stats.huge, stats.grid.tolist()) == (32767, 0, [[3, 3], [3, 3]])


def test_an_unset_crop_starts_from_the_frame_and_a_layer_is_a_number():
    world = make_world()
    one = world.spawn("s")
    world.tween(one, "crop", to=(0, 0, 2, 2), duration=2)
    world.tween(one, "layer", by=-6, duration=2)
    world.step(1)
    assert (one.sprite_ref.crop, one.sprite_ref.layer) == ((0, 0, 3, 3), -3)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("heat", {}, "did you mean Stats.heat"),
        ("Stats.ready", {}, "not a numeric field"),
        ("blend", {}, "not a numeric field"),
        ("Animator._slot", {}, "not a numeric field"),
        ("Body.drop", {}, "not a numeric field"),
        ("Attachment.rotation", {}, "with the component Attachment"),
        ("rotation", {"repeat": 0}, "repeat: "),
        ("rotation", {"repeat": 2, "mode": "once"}, "repeat goes with"),
    ],
)
def test_what_cannot_be_tweened_is_refused(name, keys, message):
    world = make_world()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.tween(world.spawn("s", Stats), name, to=1, duration=1, **keys)
    with pytest.raises(es.EcsSpritesError, match=message):
        world.spawn("s", Stats, tweens=[{"property": name, "to": 1, "duration": 1, **keys}])


def test_a_scene_tweens_a_field_of_the_users_and_hears_where_a_tween_ends(tmp_path):
    (tmp_path / "scene.toml").write_text("""
        events.tweened = true
        [[entities]]
        name = "a"
        lifetime = 3
        velocity = [2, 0]
        components.Stats = {}
        tweens = [{ property = "Stats.ammo", to = 10, repeat = 3, mode = "pingpong" }]
    """)
    world = es.load_scene(tmp_path / "scene.toml", components=[Stats])
    world.step(1.5)
    assert world["a"].get(Stats).ammo == 5
    world.step(1.5)
    assert [(e.kind, e.name, e.time, e.position) for e in world.events] == [
        ("tweened", "Stats.ammo", 3, (6, 0))
    ]


@pytest.mark.parametrize("seed", range(10))
def test_wild_values_and_states_are_survived(seed):
    rng, world = np.random.default_rng(seed), make_world()
    world.enable_events("tweened")
    group = world.spawn_many("s", 600, Stats)
    for name in ("position", "alpha", "Stats.huge", "Stats.ammo"):
        for how in ("to", "by"):
            goal = (3, 3) if name == "position" else 3
            world.tween(
                group, name, **{how: goal}, duration=1, easing="elastic_out", mode="pingpong", repeat=2
            )
    reals, wholes = [np.nan, np.inf, -np.inf, 1e30, -1e300, 0], [-(2**63), 2**63 - 1, 2**62, -1, 0, 5]
    tweens = store_of(world).resource(RunningTweens)
    state = tweens.get_state()
    for _, arrays in state:
        for at in rng.choice([1, 2, 4, 5, 6, 7], 3):
            arrays[at][:] = rng.choice(reals if at in (5, 6) else wholes, arrays[at].shape)
        arrays[3][:] = rng.choice([1, 2**62, 2**63 - 1], 600)
    tweens.set_state(state)
    group.transform.position = rng.choice(reals[:4], (600, 2))
    for _ in range(3):
        world.step(0.1)
        world.step(0.6)
        group.despawn(slice(200))
    world.step()
    assert tweens.get_state() is None
