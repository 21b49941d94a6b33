"""A vectorised Gymnasium environment: many arenas side by side in one world, all drawn in one call.

Needs `pip install gymnasium`. Run it to see how many frames a second random players get.
"""

import time
from pathlib import Path

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

import ecs_sprites as es

ART = Path(__file__).parent / "art"
ARENA, APART, COINS, STEPS = 120, 256, 15, 200
MOVES = np.array([(-120, 0), (120, 0), (0, -120), (0, 120)])


class Coins(VectorEnv):
    """Each player sees 84x84 pixels round itself, moves one of four ways, and earns 1 for each coin."""

    def __init__(self, num_envs=256):
        self.num_envs, self.metadata = num_envs, {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space = spaces.Box(0, 255, (84, 84, 3), np.uint8)
        self.single_action_space = spaces.Discrete(len(MOVES))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self.world = world = es.World(background="#20243a")
        world.add_sprite("coin", es.load_sprite(ART / "coin.png", grid=(16, 16)))
        world.add_sprite("bat", es.load_sprite(ART / "bat.png", grid=(16, 16)))
        self.corners = np.stack(np.divmod(np.arange(num_envs), 16), axis=1) * APART
        self.coins = world.spawn_many("coin", num_envs * COINS)
        self.players = world.spawn_many("bat", num_envs, velocity=(0, 0))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        self.players.transform.position = self.corners + ARENA / 2
        self.scatter(np.arange(len(self.coins)))
        return self.observe(), {}

    def step(self, actions):
        rewards, no = np.zeros(self.num_envs), np.zeros(self.num_envs, bool)
        if self.steps == STEPS:
            return self.reset()[0], rewards, no, no, {}
        self.steps += 1
        self.players.motion.velocity = MOVES[actions]
        self.world.step(1 / 30)
        place = self.players.transform
        place.position = place.position.clip(self.corners, self.corners + ARENA)
        players, coins = self.world.within(self.coins, self.players, 10)
        np.add.at(rewards, players, 1)
        self.scatter(coins)
        return self.observe(), rewards, no, no | (self.steps == STEPS), {}

    def scatter(self, coins):
        places = self.corners[coins // COINS] + self.np_random.uniform(0, ARENA, (len(coins), 2))
        self.coins.transform.position[coins] = places

    def observe(self):
        return self.world.render_views(self.players, (84, 84))[..., :3]


if __name__ == "__main__":
    env, began = Coins(), time.perf_counter()
    env.reset(seed=0)
    for _ in range(500):
        env.step(env.action_space.sample())
    print(f"{500 * env.num_envs / (time.perf_counter() - began):,.0f} frames a second")
