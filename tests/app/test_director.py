import gc
import weakref

import pytest
from PIL import Image

import ecs_sprites as es


def write_scene(folder, name, color, more="", art=None):
    art = art or name
    Image.new("RGB", (4, 4), color).save(folder / f"{art}.png")
    (folder / f"{name}.toml").write_text(
        f'[input]\ngo = "space"\n[sprites.box]\nsource = "{art}.png"\n'
        f'[[entities]]\nname = "box"\nsprite = "box"\nposition = [4, 4]\nvelocity = [60, 0]\n'
        f"[window]\nsize = [16, 8]\n{more}"
    )
    return folder / f"{name}.toml"


@pytest.fixture
def game(tmp_path):
    game = es.Director()
    game.add("title", write_scene(tmp_path, "title", "red", art="shared"))
    game.add("play", write_scene(tmp_path, "play", "red", art="shared"))
    game.add("pause", write_scene(tmp_path, "pause", "lime", 'background = "#0000ff80"'))
    with game:
        yield game


def test_it_starts_at_the_first_scene_and_only_the_top_one_steps(game):
    assert game.stack == ("title",)
    game.switch("play")
    play = game.world
    game.step()
    game.push("pause")
    game.step()
    game.step()
    assert (game.stack, play.steps, game.world.steps) == (("play", "pause"), 1, 2)
    game.pop()
    assert game.world is play


def test_a_change_asked_for_in_a_step_waits_for_its_end(game):
    stacks, box = [], game.world["box"]
    game.world.add_system(lambda world, dt: game.switch("play"), 1)
    game.world.add_system(lambda world, dt: stacks.append((game.stack, box.alive)))
    game.step()
    assert stacks == [(("title",), True)]
    assert (game.stack, box.alive, game.world.steps) == (("play",), False, 0)


def test_keywords_reach_the_setup_function_or_the_factory(game, tmp_path):
    game.add("made", lambda seed: es.World(title=str(seed)))

    @game.scene("over", tmp_path / "play.toml")
    def over(world, name):
        world.title = name

    game.switch("made", seed=3)
    assert game.world.title == "3"
    game.switch("over", name="won")
    assert game.world.title == "won"
    with pytest.raises(es.UsageError, match="no setup function to take level"):
        game.switch("play", level=2)


def test_a_held_key_carries_over_without_a_second_press(game):
    game.world.add_system(lambda world, dt: world.input.pressed("go") and game.push("pause"))
    game.input.press("space")
    game.input.screen_pointer = (5, 6)
    game.step()
    assert game.stack == ("title", "pause") and game.input.screen_pointer == (5, 6)
    assert not game.input.pressed("go")
    game.step()
    assert game.input.held("go") and not game.input.pressed("go")
    game.input.release("space")
    game.step()
    game.pop()
    game.step()
    assert game.stack == ("title",)
    assert game.input.released("go") and not game.input.held("go")


def test_a_tap_that_no_step_has_seen_goes_to_the_new_scene(game):
    game.input.tap("space")
    game.push("pause")
    game.step()
    assert game.input.pressed("go")
    game.pop()
    game.step()
    assert not game.input.pressed("go")


def test_an_action_can_be_released_in_a_scene_that_lacks_it(game):
    game.add("bare", es.World)
    game.input.press("go")
    game.push("bare")
    game.input.release("go")
    game.pop()
    assert not game.input.held("go")


@pytest.mark.parametrize("backend", ["software", "auto"])
def test_a_translucent_scene_is_drawn_over_the_one_below(game, backend):
    game.world["box"].transform.position = (12, 4)
    game.push("pause")
    picture = game.render(backend)
    assert picture.getpixel((4, 4)) == (0, 255, 0, 255)
    assert picture.getpixel((12, 4)) == pytest.approx((127, 0, 128, 255), abs=1)
    game.push("play")
    assert game.render(backend).getpixel((12, 4)) == (0, 0, 0, 255)


def test_art_is_shared_and_freed_with_the_last_scene_that_has_it(game):
    pixels = game.world.sprites["box"].frames[0].pixels
    game.switch("play")
    assert game.world.sprites["box"].frames[0].pixels is pixels
    world, pixels = weakref.ref(game.world), weakref.ref(pixels)
    game.switch("pause")
    gc.collect()
    assert world() is None and pixels() is None


def test_a_failed_load_leaves_the_stack_as_it_was(game, tmp_path):
    made = []

    def broken_setup(world):
        made.append(world)
        raise ZeroDivisionError

    (tmp_path / "bad.toml").write_text("sede = 1")
    game.add("bad", tmp_path / "bad.toml")
    game.add("raises", tmp_path / "pause.toml", broken_setup)
    game.add("nothing", lambda: None)
    title, before = game.world, game.state_hash()
    for name, error in (
        ("bad", es.SceneError),
        ("raises", ZeroDivisionError),
        ("nothing", es.InvalidValueError),
    ):
        with pytest.raises(error):
            game.switch(name)
        assert game.world is title and game.state_hash() == before
    assert made[0].entity_count == 0 and len(game._builder.art) == 1

    system = title.add_system(lambda world, dt: (game.switch("play"), game.push("bad")))
    with pytest.raises(es.SceneError):
        game.step()
    title.remove_system(system)
    game.step()
    assert game.stack == ("title",) and title["box"].alive


def test_a_setup_function_may_go_on_to_another_scene_but_not_for_ever(game):
    game.add("hop", es.World, lambda world: game.switch("play"))
    game.add("loop", es.World, lambda world: game.switch("loop"))
    game.switch("hop")
    with pytest.raises(es.LimitError, match="changes of scene"):
        game.switch("loop")
    assert game.stack == ("play",)


def test_misuse_is_named(game):
    with pytest.raises(es.UnknownNameError, match="did you mean play"):
        game.switch("paly")
    with pytest.raises(es.UsageError, match="already"):
        game.add("play", es.World)
    with pytest.raises(es.InvalidValueError):
        game.add("world", es.World())
    with pytest.raises(es.UsageError, match="no scenes"):
        es.Director().step()
    assert game.stack == ("title",)
    with pytest.raises(es.UsageError, match="only scene"):
        game.pop()
    system = game.world.add_system(lambda world, dt: game.step())
    with pytest.raises(es.UsageError, match="inside its own step"):
        game.step()
    game.world.remove_system(system)
    game.world.add_system(lambda world, dt: game.switch("play"))
    with pytest.raises(es.UsageError, match="step the director"):
        game.world.step()


def test_a_recording_replays_across_scenes(tmp_path):
    def make():
        game = es.Director()
        for name, change in (("a", lambda: game.push("b")), ("b", game.pop)):

            def setup(world, change=change):
                world.add_system(lambda world, dt: world.input.pressed("go") and change())

            game.add(name, write_scene(tmp_path, name, "red"), setup)
        return game

    played, again = make(), make()
    with played.record_input(tmp_path / "run.json"):
        for step in range(35):
            if step % 7 == 3:
                played.input.press("space")
            elif step % 7 == 5:
                played.input.release("space")
            played.step()
    assert again.state_hash() != played.state_hash()
    assert again.replay_input(tmp_path / "run.json")
    assert (again.stack, again.state_hash()) == (("a", "b"), played.state_hash())


@pytest.mark.parametrize("hook", ["setup", "enter"])
def test_an_async_function_for_a_scene_is_refused(hook):
    async def begin(world):
        world.spawn()

    game = es.Director()
    game.add("play", es.World, **{hook: begin})
    with pytest.raises(es.UsageError, match="begin is async"):
        game.step()
