import runpy

import numpy as np

from tests.window import ROOT

KEYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class Player:
    """Looks at the game, and touches nothing but its keys."""

    def __init__(self):
        self.game = runpy.run_path(str(ROOT / "scenes/quest/game.py"))["game"]

    @property
    def world(self):
        return self.game.world

    @property
    def place(self):
        return self.world["hero"].transform.position

    def hold(self, *keys):
        self.game.input.release(*(key for key in KEYS if key not in keys))
        self.game.input.press(*keys)
        self.game.step()

    def tap(self, *keys):
        for key in keys:
            self.game.input.tap(key)
            self.hold()

    def until(self, done, act=None):
        for _ in range(3000):
            if done():
                return
            (act or self.hold)()
        raise AssertionError(f"stuck in {self.game.stack} at {self.place}")

    def head_for(self, point):
        gap = np.subtract(point, self.place)
        self.hold(*(key for key, way in KEYS.items() if gap @ way > 1))

    def walk(self, *points):
        """Go from point to point, fighting what comes near, and stop at a door or a story."""
        room = self.game.stack
        for point in points:
            self.until(
                lambda at=point: (
                    self.game.stack != room or not self.game.can_save or max(abs(self.place - at)) <= 1.5
                ),
                lambda at=point: self.fight(within=24) or self.head_for(at),
            )

    def foes(self):
        groups = [self.world[kind] for kind in ("slimes", "bats", "skeletons") if kind in self.world]
        return [foe.transform.position for group in groups for foe in group if foe.animator.action != "die"]

    def fight(self, within=999):
        gaps = sorted((foe - self.place for foe in self.foes()), key=lambda gap: gap.length)
        if not gaps or gaps[0].length > within:
            return False
        if abs(gaps[0].x) < 26 and -26 < gaps[0].y < 12:
            self.game.input.tap("space")
            self.hold("right" if gaps[0].x > 0 else "left")
        else:
            path = self.world.find_path(self.world["hero"], self.place + gaps[0], partial=True)
            self.head_for(path[1] + (0, 4) if len(path) > 2 else self.place + gaps[0])
        return True

    def listen(self, *answer):
        """Read to the end of the story, giving these keys to its first question."""
        if answer:
            self.until(lambda: self.world.speech and self.world.speech.text.endswith(("?", "coins.")))
            self.tap(*answer)
        self.until(
            lambda: self.game.can_save or self.game.stack[-1] == "end",
            lambda: self.tap("enter") if self.world.speech else self.hold(),
        )

    def go(self, room, *points):
        self.walk(*points)
        self.until(lambda: self.game.stack == (room,))
        self.hold()

    def save_and_continue(self):
        """The player of another run of the program, who goes on from this one's save."""
        self.tap("escape", "down", "enter")
        assert self.game.stack == ("title",)
        other = Player()
        other.tap("enter")
        other.until(lambda: other.game.stack != ("title",))
        assert other.game.state.__dict__ == self.game.state.__dict__
        return other

    def see(self, name):
        """A moment that is worth a picture."""


def begin():
    player = Player()
    player.see("title")
    player.tap("enter")
    player.go("village")
    player.see("village")
    player.walk((188, 160))
    return player


def test_it_is_played_to_its_end_by_keys_alone_with_saves_on_the_way():
    player = begin()
    player.tap("space")
    player.listen("down", "enter")
    assert not player.game.state.bag["sword"]
    player.tap("space", "x", "enter", "x")
    player.see("dialogue")
    player.listen("enter")
    assert player.game.state.bag["sword"] == 1
    player.go("woods", (188, 172), (480, 172))
    player.listen()
    player.see("woods")
    assert player.world.lighting.ambient[:3] == (0x50, 0x60, 0xA8)

    player.walk((150, 180))
    player.until(lambda: len(player.foes()) < 6, player.fight)
    left = len(player.foes())
    player = player.save_and_continue()
    assert (player.game.stack, len(player.foes())) == (("woods",), left)
    assert len(player.world.scripts) == len(player.world["bats"]) > 0
    player.until(lambda: not player.foes(), player.fight)
    player.go("crypt", (300, 180), (368, 140), (368, 76))
    player.see("crypt")

    player.walk((240, 180))
    player.until(lambda: not player.foes(), player.fight)
    while len(coins := player.world["coins"]):
        player.until(
            lambda coin=coins[0]: not coin.alive, lambda: player.head_for(coins[0].transform.position)
        )
    player.walk((240, 202), (190, 202), (123, 202), (123, 222), (108, 222), (108, 166))
    assert player.world["plates"].sprite_ref.frame.tolist() == [1, 0] and "gate" in player.world
    player = player.save_and_continue()
    player.walk((108, 202), (290, 202), (357, 202), (357, 222), (372, 222), (372, 166))
    player.listen()
    player.walk((372, 180), (240, 180), (240, 80))
    player.listen()
    assert player.game.state.bag["stone"] == 1

    player.go("woods", (240, 270))
    assert not player.foes()
    player.go("village", (368, 140), (300, 180), (0, 172))
    player.see("night")
    player.tap("tab", "right")
    player.see("bag")
    assert [item.name for item in player.world.menu("bag")] == ["sword", "coin", "stone"]
    player.tap("tab", "x")
    player.walk((206, 172))
    player.tap("space")
    player.listen()
    assert player.game.stack == ("village", "end")
    player.see("end")
    player.tap("enter")
    player.go("title")


def test_no_save_is_offered_in_a_story():
    player = begin()
    player.tap("space", "escape")
    assert not player.world.menu("pause")["save"].enabled
    player.see("pause")


def test_a_potion_is_bought_with_coins_and_heals():
    player = begin()
    state = player.game.state
    state.health = 1
    state.bag.update(sword=1, coin=4)
    for _ in range(2):
        player.tap("space")
        player.listen("enter")
    assert (state.bag["coin"], state.bag["potion"]) == (1, 1)
    player.tap("tab", "right", "enter", "x")
    assert (state.health, state.bag["potion"], player.game.stack) == (5, 0, ("village",))


def test_the_woods_are_shut_to_the_unarmed_and_one_who_falls_wakes_in_the_village():
    player = begin()
    player.walk((188, 172), (480, 172))
    player.listen()
    assert player.game.stack == ("village",)
    player.game.state.bag["sword"] = player.game.state.health = 1
    player.game.switch("crypt", came_from="woods")
    player.until(lambda: player.world.speech)
    player.listen()
    assert (player.game.stack, player.game.state.health) == (("village",), 5)


def test_a_damaged_save_is_owned_up_to_and_a_new_game_can_begin():
    runpy.run_path(str(ROOT / "scenes/quest/game.py"))["slot"].write_bytes(b"PK")
    player = Player()
    player.tap("enter", "enter")
    assert "cannot be read" in player.world.speech.text
    player.tap("enter", "down", "enter")
    player.go("village")
