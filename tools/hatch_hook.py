"""What makes `pip install` and `python -m build` compile the kernels."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

sys.path.insert(0, str(Path(__file__).parent))
from build_kernels import Build, BuildError, python_headers, system_compiler

# tools/build_wheels.py sets these.
TARGET, TAG, WINDOWS_PYTHON = (
    os.environ.get(f"ECS_SPRITES_{x}") for x in ("TARGET", "TAG", "WINDOWS_PYTHON")
)


class KernelsHook(BuildHookInterface):
    """Compiles in place for an editable install, and into the wheel for any other."""

    def dependencies(self) -> list[str]:
        """A compiler, where the machine has none."""
        try:
            python_headers(WINDOWS_PYTHON)  # before a long download
        except BuildError as error:
            sys.exit(str(error))
        return [] if system_compiler() and not TARGET else ["ziglang>=0.15"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Compile."""
        try:
            build = Build(TARGET, WINDOWS_PYTHON)
            if version == "editable":
                build.in_place()
                return
            for name, path in build.files().items():
                build_data["force_include"][str(path)] = f"ecs_sprites/{name}"
        except BuildError as error:
            sys.exit(str(error))
        platform = TAG or next(each for each in platform_tags() if "manylinux" not in each)
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
