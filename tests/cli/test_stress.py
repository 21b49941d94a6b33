import numpy as np
import pytest

from ecs_sprites.app.stress import PRECISION, Search, Stage, empty_swarm, resize_swarm
from ecs_sprites.cli import main
from tests.window import screen  # noqa: F401

EASY = ["--fps", "1", "--max-count", "40"]


@pytest.mark.parametrize("limit", [0, 1, 7, 999, 1000, 12_345, 2_600_000])
def test_the_search_finds_the_limit_of_a_model_machine(limit):
    search, tried = Search(budget=limit, most=8_000_000), 0
    while (count := search.next_count()) is not None:
        search.note(count, seconds=count)
        tried += 1
    assert search.holds <= limit < search.fails <= max(search.holds * PRECISION, search.holds + 1)
    assert tried <= 14


def test_every_member_of_a_resized_swarm_moves_and_animates():
    world = empty_swarm()
    for count in (300, 100, 500):
        resize_swarm(world, count)
    swarm = world["swarm"]
    position, frame = swarm.transform.position.copy(), swarm.sprite_ref.frame.copy()
    world.step(1 / 12)
    assert len(swarm) == 500 and len(set(frame)) == 8 and len(np.unique(position, axis=0)) == 500
    assert (swarm.transform.position != position).any(axis=1).all()
    assert (swarm.sprite_ref.frame == (frame + 1) % 8).all()
    with Stage(world, True, "auto") as stage:
        stage.update()
        stage.frame()
        assert world.steps == 3


def test_it_reports_both_measures_and_says_when_it_found_no_limit(capsys):
    assert main(["stress", "--headless", *EASY]) == 0
    *_, frame, update = capsys.readouterr().out.splitlines()
    assert frame.startswith("whole frame") and update.startswith("update only")
    assert all(
        line.endswith("at least 40 sprites at 1 FPS (--max-count was reached)") for line in (frame, update)
    )


def test_a_rate_that_cannot_be_held_gives_zero_and_no_time_gives_no_number(capsys):
    main(["stress", "--headless", "--measure", "update", "--fps", "100000000"])
    assert capsys.readouterr().out.endswith("no draw): 0 sprites at 100000000 FPS\n")
    main(["stress", "--headless", "--measure", "frame", "--seconds", "0"])
    assert capsys.readouterr().out.endswith("draw): unknown (stopped before the limit was found)\n")


def test_in_a_window_it_shows_the_swarm_and_escape_ends_it(screen):  # noqa: F811
    with screen.run("-m", "ecs_sprites", "stress", "--fps", "1", "--measure", "frame") as app:
        app.wait_for(lambda image: len(image.getcolors(10**6)) > 500)
        app.tap("Escape")
        assert app.wait_exit() == 0
        assert "window, on" in app.output and "stopped before the limit" in app.output
