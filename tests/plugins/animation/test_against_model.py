import random
from fractions import Fraction

import numpy as np
import pytest

from tests.plugins.animation.model import TICK, Model
from tests.sprites import assert_sound, make_world

SPEEDS = [Fraction(n, d) for n, d in ((0, 1), (1, 1), (1, 1), (1, 2), (1, 3), (7, 4), (3, 1), (1001, 1000))]
STEPS = [
    Fraction(n, d) for n, d in ((0, 1), (1, 60), (1, 60), (1, 144), (1, 10), (7, 1000), (11, 20), (3, 1))
]


def random_action(rng):
    count = rng.randint(1, 5)
    action = {
        "frames": [rng.randrange(8) for _ in range(count)],
        "mode": rng.choice(["loop", "once", "pingpong"]),
        "reverse": rng.random() < 0.3,
        "markers": {
            name: rng.sample(range(count), rng.randint(1, count)) for name in "xy" if rng.random() < 0.5
        },
    }
    if rng.random() < 0.3:
        action["repeat"] = rng.randint(1, 4)
    if rng.random() < 0.3:
        action["loop_from"] = rng.randrange(count)
    if rng.random() < 0.5:
        action["fps"] = rng.choice([7, 10, 11, 12, 24, 60, 97])
    else:
        action["durations"] = [rng.choice([0, 0.017, 0.05, 0.1, 0.3]) for _ in range(count)]
        action["durations"][0 if action["reverse"] else -1] = 0.04
    return action


@pytest.mark.parametrize("seed", range(40))
def test_the_array_animator_equals_the_scalar_model(seed):

    rng = random.Random(seed)
    actions = {name: random_action(rng) for name in "abcd"}
    world = make_world(**actions)
    group = world.spawn_many("s", 9)
    animator, models = group.animator, [Model(actions) for _ in range(9)]
    for model in models:
        model.play("a")
    for _ in range(50):
        mask = np.array([rng.random() < 0.3 for _ in models])
        picked = [model for model, chosen in zip(models, mask, strict=True) if chosen]
        names, call = rng.choices("abcd", k=rng.randint(1, 3)), rng.randrange(12)
        if call < 3:
            animator.play(*names, where=mask, restart=call == 0)
            [model.play(*names, restart=call == 0) for model in picked]
        elif call == 3:
            animator.enqueue(*names, where=mask)
            [model.enqueue(*names) for model in picked]
        elif call == 4 and seed % 2:
            speed = rng.choice(SPEEDS)
            animator.speed[mask] = float(speed)
            [setattr(model, "speed", speed) for model in picked]
        elif call in (5, 6) and seed % 2:
            (animator.pause if call == 5 else animator.resume)(where=mask)
            [setattr(model, "paused", call == 5) for model in picked]
        elif call == 7 and rng.random() < 0.3:
            animator.stop(where=mask)
            [model.stop() for model in picked]

        dt = rng.choice(STEPS)
        world.step(float(dt))
        expected = {
            (row, *key): got for row, model in enumerate(models) for key, got in model.step(dt).items()
        }
        found = [
            ((group.index(e.entity), e.kind, e.action, e.name), (round(Fraction(e.time) / TICK), e.count))
            for e in world.events
        ]
        assert dict(found) == expected and len(found) == len(expected)
        order = [(time, key[0]) for key, (time, _) in found]
        assert order == sorted(order)
        assert group.events("looped").tolist() == sorted({key[0] for key in expected if key[1] == "looped"})
        assert animator.action.tolist() == [model.action for model in models]
        assert animator.frame.tolist() == [model.place for model in models]
        assert animator.finished.tolist() == [model.finished for model in models]
        assert animator.queue.tolist() == [tuple(model.queue) for model in models]
        for frame, model in zip(group.sprite_ref.frame, models, strict=True):
            assert model.action is None or frame == actions[model.action]["frames"][model.place]
    assert_sound(world)


@pytest.mark.parametrize("seed", range(10))
def test_cutting_time_differently_gives_the_same_state(seed):
    rng = random.Random(seed)
    actions = {name: random_action(rng) for name in "abc"}
    cuts = sorted(rng.sample(range(1, 5000), 60))
    hashes = set()
    for ends in ([5000], [*cuts, 5000]):
        world = make_world(**actions)
        world.time_scale = 0.37
        world.spawn_many(
            "s", 20, action=["a", "b", "c"], phase={"min": 0, "max": 1}, speed={"min": 0, "max": 3}
        )
        for milliseconds in np.diff(ends, prepend=0):
            world.step(milliseconds / 1000)
        hashes.add(world.state_hash())
    assert len(hashes) == 1
