"""Compiled loops: arrays in, arrays out. They know no World. docs/kernels.md says how to write one."""

import importlib
import os

from ecs_sprites.kernels import sources

sources.check_built(__path__[0])
AVX2 = importlib.import_module(f"{__name__}.cpu").has_avx2() and os.environ.get("ECS_SPRITES_AVX2") != "0"
"""Whether the kernels that have an AVX2 build run as that."""
if AVX2:
    __path__.insert(0, os.path.join(__path__[0], "avx2"))
