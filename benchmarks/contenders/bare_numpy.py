"""The swarm's step with no features at all: no events, queues, speeds, machines or esper."""

from __future__ import annotations

from typing import Any

import numpy as np

from benchmarks import workloads as work
from benchmarks.contenders.base import Scene

TICKS, BLOCK = 705_600_000, 32768


class Step(Scene):
    def __init__(self, count: int) -> None:
        position, velocity, phase = work.swarm_start(count)
        self.position, self.velocity = (each.astype(np.float32).reshape(-1) for each in (position, velocity))
        self.limits = np.tile(np.float32((work.WIDTH, work.HEIGHT)), BLOCK // 2)
        self.ticks = np.full(work.FRAMES, TICKS // work.FPS)
        self.next = np.roll(np.arange(work.FRAMES, dtype=np.int32), -1)
        self.frame = (phase * work.FRAMES).astype(np.int32)
        self.deadline = np.rint((self.frame + 1 - phase * work.FRAMES) * self.ticks[0]).astype(np.int64)
        self.now, self.scratch = 0, np.empty(BLOCK, np.float32)

    def update(self) -> None:
        self.now += round(work.DT * TICKS)
        for start in range(0, len(self.position), BLOCK):
            block = self.position[start : start + BLOCK]
            size = len(block)
            block += np.multiply(
                self.velocity[start : start + BLOCK], np.float32(work.DT), out=self.scratch[:size]
            )
            outside = (block.view(np.uint32) >= self.limits[:size].view(np.uint32)).nonzero()[0]
            block[outside] %= self.limits[outside]
        for start in range(0, len(self.frame), 2 * BLOCK):
            deadline, frame = self.deadline[start : start + 2 * BLOCK], self.frame[start : start + 2 * BLOCK]
            due = (deadline <= self.now).nonzero()[0]
            frame[due] = following = self.next.take(frame.take(due))
            deadline[due] = deadline.take(due) + self.ticks.take(following)

    def check(self, steps: int) -> dict[str, Any]:
        work.check_swarm(len(self.frame), steps, self.position.reshape(-1, 2), self.frame)
        return {}
