import ecs_sprites as es
from ecs_sprites.timebase import TICKS_PER_SECOND


def test_scaled_time_carries_its_fractions_of_a_tick_from_step_to_step():
    world = es.World()
    world.time_scale = 1 / 3
    for _ in range(300):
        world.step(4 / TICKS_PER_SECOND)
    assert world.time == 400 / TICKS_PER_SECOND
