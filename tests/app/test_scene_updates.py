"""How a director's load tells an update to the game from a setup that goes by the state."""

from dataclasses import dataclass, field

import pytest

import ecs_sprites as es
from tests.sprites import make_world


@dataclass
class Progress:
    visits: int = 0
    bag: list = field(default_factory=list)


def test_a_setup_that_goes_by_the_state_is_not_taken_for_a_patch(slot, tmp_path):
    def make(scene):
        (tmp_path / "room.toml").write_text(scene)
        game = es.Director(state={"night": False})
        game.add(
            "room", tmp_path / "room.toml", lambda world: game.state["night"] and world.spawn(name="ghost")
        )
        return game

    game = make("entities = [{ name = 'pond' }]")
    game.step()
    game.state["night"] = True
    game.save(slot)
    game = make("entities = [{ name = 'well' }]")
    game.load(slot)
    assert list(game.world) == ["pond", "well"]


@dataclass(slots=True)
class Slotted:
    visits: int = 0


@pytest.mark.parametrize("patched", [False, True])
@pytest.mark.parametrize("kind", ["dict", "new key", "object", "slots", "list", "number", "none", "keyword"])
def test_a_load_keeps_what_a_patch_adds_to_a_setup_though_play_has_changed_the_state(slot, kind, patched):
    def make(patched):
        states = {"dict": {"visits": 0}, "new key": {}, "object": Progress(), "slots": Slotted(), "list": []}
        game, held, bag = es.Director([Progress], state=(states | {"number": 0}).get(kind)), {}, []

        def room(world, bag):
            state = held["state"] = game.state
            held["hero"] = world.spawn("s", name="hero")
            visits = state.get("visits") if isinstance(state, dict) else getattr(state, "visits", state)
            if visits or bag:
                world.spawn("s", name="ghost")
                world.spawn(shape="rect", size=2)
                world.every(1, "moan")
            if patched:
                held["merchant"] = world.spawn("s", name="merchant", position=(7, 0))
                world.after(2, "market")

        game.add("title", es.World)
        game.add("room", make_world, room)
        game.switch("room", bag=bag)
        return game, held, bag

    game, _, bag = make(False)
    game.step()
    if kind in ("dict", "new key"):
        game.state["visits"] = 1
    elif kind in ("object", "slots"):
        game.state.visits = 1
    elif kind in ("list", "keyword"):
        (game.state if kind == "list" else bag).append(1)
    else:
        game.state = 1 if kind == "number" else Progress(1)
    game.save(slot)
    again, held, _ = make(patched)
    again.load(slot)
    assert again.state == game.state and held["state"] is again.state and held["hero"] == again.world["hero"]
    if patched:
        assert list(again.world) == ["hero", "merchant"] and held["merchant"].transform.position == (7, 0)
        heard = []
        again.world.on("timer", lambda event: heard.append(event.name))
        for _ in range(150):
            again.step()
        assert heard == ["market"]
    else:
        assert again.state_hash() == game.state_hash()
