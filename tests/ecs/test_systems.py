"""What `add_system` and `on` refuse."""

import functools
import math

import esper
import pytest

import ecs_sprites as es


@pytest.mark.parametrize("priority", ["late", math.nan, (1,), 1j])
def test_a_bad_priority_is_refused_and_leaves_no_system(priority):
    class Own(esper.Processor):
        def process(self, dt):
            ran.append("bad")

    world, ran, Own.priority = es.World(), [], priority
    for arguments in ((lambda world, dt: ran.append("bad"), priority), (Own(),)):
        with pytest.raises(es.InvalidValueError, match="priority"):
            world.add_system(*arguments)
    world.add_system(lambda world, dt: ran.append("good"), -0.5)
    world.step()
    assert ran == ["good"]


def cutscene(*arguments):
    yield


async def streams(*arguments):
    yield


class Story:
    def __call__(self, *arguments):
        yield


@pytest.mark.parametrize("function", [cutscene, streams, Story(), functools.partial(cutscene, 1)])
def test_code_that_a_call_would_not_run_is_refused(function):
    with pytest.raises(es.InvalidValueError, match="plain functions"):
        es.World().add_system(function)
    with pytest.raises(es.InvalidValueError, match="plain functions"):
        es.World().on("timer", function)


def test_a_generator_behind_a_processor_or_a_wrapper_is_refused():
    world = es.World()
    with pytest.raises(es.InvalidValueError, match="yield"):
        world.add_system(type("Scene", (esper.Processor,), {"process": cutscene})())
    world.add_system(lambda world, dt: cutscene())
    with pytest.raises(es.UsageError, match="returned a generator"):
        world.step()


def test_a_generator_behind_a_handler_is_refused():
    world = es.World()
    world.on("timer", lambda event: cutscene())
    world.after(0, "now")
    with pytest.raises(es.UsageError, match="returned a generator"):
        world.step()
