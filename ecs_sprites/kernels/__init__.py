"""Compiled loops: arrays in, arrays out. They know no World. docs/kernels.md says how to write one."""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

from ecs_sprites.kernels import sources


class _Avx2Finder:
    """Takes a kernel from the folder avx2 beside it, here or in a plugin, where it has a build there."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith("ecs_sprites.")):
            return None
        file = os.path.join(path[0], "avx2", name.rpartition(".")[2] + sources.SUFFIX)
        return spec_from_file_location(name, file) if os.path.isfile(file) else None


sources.check_built(os.path.dirname(__path__[0]))
AVX2 = importlib.import_module(f"{__name__}.cpu").has_avx2() and os.environ.get("ECS_SPRITES_AVX2") != "0"
"""Whether the kernels that have an AVX2 build run as that."""
if AVX2:
    sys.meta_path.insert(0, _Avx2Finder)
