"""Freezing a game with PyInstaller: the hook that it finds here, and what `ecs-sprites build` adds."""

import os


def hook_dirs() -> list[str]:
    """The entry point that PyInstaller calls."""
    return [os.path.dirname(__file__)]
