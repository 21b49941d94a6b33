"""A game's own plugins."""

import copy
import pickle

import numpy as np
import pytest

import ecs_sprites as es


class Sail(es.Component):
    area = es.Field(default=1)


class Wind(es.Resource):
    speed = es.Field(np.float32)
    way = es.Field(np.float32, 2, default=(1, 0))


def blow(world, dt):
    wind = world.resource(Wind)
    for transform, sail in world.query(es.Transform, Sail):
        transform.position += sail.area[:, None] * wind.way * wind.speed * dt


def gust(world, dt):
    world.resource(Wind).speed += world.random.random()


WIND = es.Plugin("wind", components=[Sail], resources=[Wind], systems={es.Phase.BEFORE_MOTION: [blow]})
GUSTY = es.Plugin("wind", components=[Sail], resources=[Wind], systems={es.Phase.UPDATE: [gust]})
SCENE = 'resources.Wind.speed = 8\n[[entities]]\nname = "boats"\ncount = 2\ncomponents.Sail.area = 0.5\n'


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "sea.toml").write_text(SCENE)
    return tmp_path / "sea.toml"


def test_its_fields_are_scene_keys_and_its_systems_run(scene):
    game = es.Director(plugins=[WIND])
    game.add("sea", scene)
    for world in (es.load_scene(scene, plugins=[WIND]), game.world):
        world.step(1)
        assert world["boats"].transform.position.tolist() == [[4, 0], [4, 0]]
        assert repr(world.resource(Wind)) == "Wind(speed=8.0, way=[1.0, 0.0])"


@pytest.mark.parametrize("way", ["restore", "load", "load_world", "deepcopy", "pickle"])
def test_its_state_and_tweens_are_in_every_copy(scene, tmp_path, way):
    world, twin = (es.load_scene(scene, plugins=[WIND]) for _ in range(2))
    wind = world.resource(Wind)
    wind.way[1] = 1
    assert world.state_hash() != twin.state_hash()
    world.tween(wind, Wind.speed, to=0, duration=2)
    world.tween(world["boats"], Sail.area, to=2.5, duration=2)
    world.step(0.5)
    world.save(tmp_path / "w.esw")
    if way == "restore":
        twin.restore(world.snapshot())
    elif way == "load":
        twin.load(tmp_path / "w.esw")
    elif way == "load_world":
        twin = es.load_world(tmp_path / "w.esw", plugins=[WIND])
    else:
        twin = copy.deepcopy(world) if way == "deepcopy" else pickle.loads(pickle.dumps(world))
    for each in (world, twin):
        each.step(0.5)
        assert (each.resource(Wind).speed, each["boats"].get(Sail).area[0]) == (4, 1.5)
        assert each.tweening(each.resource(Wind), "speed")
    assert twin.state_hash() == world.state_hash() and twin["boats"].transform.position[0, 1] == 6


def test_a_director_gives_it_to_every_scene_and_saves_its_state(scene, tmp_path):
    def new_game():
        game = es.Director(plugins=[WIND])
        game.add("sea", scene)
        game.add("menu", lambda: es.World())
        return game

    game, later = new_game(), new_game()
    game.world.resource(Wind).speed = 5
    game.push("menu")
    game.step()
    game.world.resource(Wind).speed = 2
    game.save(tmp_path / "game.esw")
    later.load(tmp_path / "game.esw")
    assert later.world.resource(Wind).speed == 2
    later.pop()
    later.step()
    assert later.world.resource(Wind).speed == 5


def test_a_system_runs_in_its_phase():
    seen = []
    note = lambda phase: lambda world, dt: seen.append((phase.name, world["dot"].transform.position.x))  # noqa: E731
    phases = (es.Phase.EVENTS, es.Phase.AFTER_MOTION, es.Phase.BEFORE_MOTION, es.Phase.INPUT)
    world = es.World(plugins=[es.Plugin("notes", systems={each: [note(each)] for each in phases})])
    world.spawn(name="dot", velocity=(1, 0))
    world.add_system(note(es.Phase.UPDATE))
    world.step(1)
    assert seen == [("INPUT", 0), ("UPDATE", 0), ("BEFORE_MOTION", 0), ("AFTER_MOTION", 1), ("EVENTS", 1)]


def test_what_a_plugin_draws_does_not_depend_on_the_others():
    def draws(*plugins):
        world = es.World(seed=3, plugins=plugins)
        sails = [Sail(area={"min": 0, "max": 1})] * (GUSTY in plugins)
        boat = world.spawn(None, *sails, position={"min": (0, 0), "max": (9, 9)})
        world.step(), world.step()
        own = (world.resource(Wind).speed, boat.get(Sail).area) if sails else None
        return (boat.transform.position.x, world.random.random()), own

    noisy = es.Plugin("noisy", systems={es.Phase.INPUT: [lambda world, dt: world.random.random(5)]})
    assert draws(GUSTY) == draws(noisy, GUSTY) == draws(GUSTY, noisy)
    assert draws(GUSTY)[0] == draws()[0] and draws(GUSTY)[1][0] > 0


def test_its_random_stream_is_state(tmp_path):
    world = es.World(plugins=[GUSTY])
    start = world.snapshot()
    world.step()
    world.save(tmp_path / "w.esw")
    twin = es.load_world(tmp_path / "w.esw", plugins=[GUSTY])
    world.step(), twin.step()
    ending = world.state_hash()
    world.restore(start)
    world.step(), world.step()
    assert twin.state_hash() == ending == world.state_hash()


@pytest.mark.parametrize("steps", [0, 1])
def test_what_an_older_save_lacks_keeps_the_value_of_the_setup(tmp_path, steps):
    older = type("Wind", (es.Resource,), {"speed": es.Field(np.float32)})
    world = es.World(plugins=[es.Plugin("wind", resources=[older])])
    world.resource(older).speed = 3
    world.save(tmp_path / "fewer fields.esw")
    es.World().save(tmp_path / "no plugin.esw")
    for name, speed in (("fewer fields", 3), ("no plugin", 8)):
        wind = (world := es.World(plugins=[WIND])).resource(Wind)
        wind.speed, wind.way = 8, (0, 1)
        for _ in range(steps):
            world.step()
            wind.speed, wind.way = 5, (-1, 0)
        world.load(tmp_path / f"{name}.esw")
        assert (wind.speed, wind.way.tolist()) == (speed, [0, 1])


def test_a_resource_sets_up_its_caches_with_no_arguments():
    class Tide(es.Resource):
        height = es.Field()

        def __init__(self):
            super().__init__()
            self._table, self.height = {}, 2

    world = es.World(plugins=[es.Plugin("tide", resources=[Tide])])
    tide, twin = world.resource(Tide), copy.deepcopy(world).resource(Tide)
    assert tide.height == twin.height == 2 and tide._table is not twin._table


@pytest.mark.parametrize("name", ["camera", "motion", "timers"])
def test_it_may_have_the_name_of_a_built_in_one(scene, name):
    plugin = es.Plugin(name, components=[Sail], resources=[Wind], systems={es.Phase.UPDATE: [blow]})
    world = es.load_scene(scene, plugins=[plugin])
    world.camera.zoom, world["boats"].motion.velocity = 2, (1, 0)
    world.after(1, "bell")
    world.step(1)
    assert world["boats"].transform.position[0, 0] == 5 and [each.name for each in world.events] == ["bell"]


def _with_attribute(value):
    kind = type("Tally", (es.Resource,), {"score": value})
    return es.World(plugins=[es.Plugin("tally", resources=[kind])]).resource(kind)


def test_a_missing_plugin_is_named(scene, tmp_path):
    world = es.World(plugins=[WIND])
    world.save(tmp_path / "w.esw")
    for call in (
        lambda: es.load_scene(scene, [Sail]),
        lambda: es.load_world(tmp_path / "w.esw"),
        lambda: es.World().restore(world.snapshot()),
        lambda: es.World().resource(Wind),
    ):
        with pytest.raises(es.EcsSpritesError, match=r"Wind.*plugins=\["):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: es.Plugin("a", components=[Wind]), "components: expected subclasses of es.Component"),
        (lambda: es.Plugin("a", systems=[blow]), "systems: expected functions by phase"),
        (lambda: es.Plugin("a", systems={"motion": [blow]}), "expected an es.Phase"),
        (lambda: es.Plugin("a", systems={0: [lambda dt: 0]}), r"must take \(world, dt\)"),
        (lambda: es.World(plugins=[Wind]), "expected a list of es.Plugin"),
        (lambda: es.World(plugins=[WIND, GUSTY]), "already a plugin called 'wind'"),
        (lambda: es.World(plugins=[WIND, es.Plugin("a", resources=[Wind])]), "both have Wind"),
        (lambda: setattr(es.World(plugins=[WIND]).resource(Wind), "sped", 1), "did you mean speed"),
        (lambda: setattr(es.World(plugins=[WIND]).resource(Wind), "notes", []), "declare it with es.Field"),
        (lambda: setattr(es.World(plugins=[WIND]).resource(Wind), "speed", "high"), "speed: expected"),
        (lambda: type("Both", (Wind,), {"get_state": dict}), "both fields and get_state"),
        (lambda: Wind(speed=3), r"world.resource\(Wind\)"),
        (lambda: setattr(_with_attribute(0), "score", 1), "declare it with es.Field"),
        (lambda: _with_attribute([]), "Tally.score would be shared"),
        (
            lambda: es.World(plugins=[es.Plugin("a", systems={0: [lambda w, dt: (n for n in ())]})]).step(),
            "returned a generator",
        ),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        call()


class Quests(es.Resource):
    def __init__(self):
        self.givers = {}

    def get_state(self):
        return self.givers or None

    def set_state(self, state):
        self.givers = state or {}


QUESTS = es.Plugin("quests", resources=[Quests])


@pytest.mark.parametrize("way", ["restore", "load", "load_world", "deepcopy", "pickle"])
def test_a_resources_own_state_is_copied_and_its_entities_are_the_copys(tmp_path, way):
    world, twin = es.World(plugins=[QUESTS]), es.World(plugins=[QUESTS])
    world.resource(Quests).givers["rats"] = world.spawn(name="elder")
    snapshot = world.snapshot()
    world.save(tmp_path / "w.esw")
    if way == "restore":
        for _ in range(2):
            world.resource(Quests).givers.clear()
            twin.resource(Quests).givers.clear()
            twin.restore(snapshot)
    elif way == "load":
        twin.load(tmp_path / "w.esw")
    elif way == "load_world":
        twin = es.load_world(tmp_path / "w.esw", plugins=[QUESTS])
    else:
        twin = copy.deepcopy(world) if way == "deepcopy" else pickle.loads(pickle.dumps(world))
    assert twin.resource(Quests).givers == {"rats": twin["elder"]}


def test_a_new_resource_with_its_own_state_outlives_an_old_save_but_not_a_later_one(tmp_path):
    es.World().save(tmp_path / "old.esw")
    world = es.World(plugins=[QUESTS])
    world.resource(Quests).givers["rats"] = "elder"
    world.load(tmp_path / "old.esw")
    assert world.resource(Quests).givers.pop("rats") == "elder"
    world.save(tmp_path / "new.esw")
    world.resource(Quests).givers["rats"] = "elder"
    world.load(tmp_path / "new.esw")
    assert world.resource(Quests).givers == {}
