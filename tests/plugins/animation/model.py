"""The rules of animation for one entity, a frame at a time, in exact fractions of a second."""

import math
from fractions import Fraction

TICK = Fraction(1, 705_600_000)


def walk(action):
    """Yield (place, whether it begins a new cycle) for as long as the action lasts."""
    count, mode = len(action["frames"]), action["mode"]
    order = list(reversed(range(count))) if action["reverse"] else list(range(count))
    home = order.index(action["loop_from"]) if "loop_from" in action else 0
    passes = action.get("repeat", 1 if mode == "once" else math.inf)
    bounces = mode == "pingpong" and count - home > 1
    at, direction, done = 0, 1, 0
    yield order[0], False
    while True:
        if at == (count - 1 if direction > 0 else home):
            done += 1
            if done == passes:
                return
            if not bounces:
                at = home
                yield order[at], True
                continue
            direction = -direction
        at += direction
        yield order[at], direction < 0 and at == home and done + 1 < passes


class Model:
    def __init__(self, actions):
        self.actions, self.now, self.speed, self.paused = actions, Fraction(0), Fraction(1), False
        self.action, self.place, self.queue, self.finished, self.events = None, 0, [], False, []

    def play(self, *names, restart=False):
        self.queue = list(names[1:])
        if restart or names[0] != self.action:
            self.paused = False
            self._interrupt()
            self._start(names[0])
        self._start_waiting()

    def enqueue(self, *names):
        self.queue += names
        self._start_waiting()

    def stop(self):
        self._interrupt()
        self.action, self.place, self.queue, self.finished = None, 0, [], False

    def step(self, dt):
        end, speed = self.now + dt, 0 if self.paused else self.speed
        while self.action and not self.finished and speed and self.now + self.left / speed <= end:
            self.now += self.left / speed
            self._next()
        if self.action and not self.finished:
            self.left -= (end - self.now) * speed
        self.now = end
        merged = {}
        for kind, action, name, time in self.events:
            first, count = merged.get((kind, action, name), (time, 0))
            merged[kind, action, name] = (first, count + 1)
        self.events = []
        return merged

    def _next(self):
        action = self.actions[self.action]
        place, lap = next(self.walk, (None, False))
        endless = action["mode"] != "once" and "repeat" not in action
        if place is None or (lap and endless and self.queue):
            self._note("finished")
            if self.queue:
                self._begin(self.queue.pop(0))
            else:
                self.finished = True
            return
        if lap:
            self._note("looped")
        self._enter(place)

    def _start_waiting(self):
        if self.queue and (self.finished or self.action is None):
            self._start(self.queue.pop(0))

    def _start(self, name):
        self._begin(name)
        while self.left == 0:
            self._next()

    def _begin(self, name):
        self.action, self.finished, self.walk = name, False, walk(self.actions[name])
        self._enter(next(self.walk)[0])

    def _enter(self, place):
        action = self.actions[self.action]
        exact = Fraction(1, action["fps"]) if "fps" in action else Fraction(str(action["durations"][place]))
        self.place, self.left = place, exact // TICK * TICK
        for name, places in action["markers"].items():
            if place in places:
                self._note("marker", name)

    def _interrupt(self):
        if self.action and not self.finished:
            self._note("interrupted")

    def _note(self, kind, name=None):
        self.events.append((kind, self.action, name, math.ceil(self.now / TICK)))
