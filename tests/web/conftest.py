"""These tests need the extra `web`, Playwright and Chromium, so they run only when asked for.

Ask with `pytest tests/web`, or with ECS_SPRITES_WEB_TESTS=1.
"""

import os
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def pytest_ignore_collect(collection_path, config):
    asked = (Path(config.invocation_params.dir, each.partition("::")[0]).resolve() for each in config.args)
    is_wanted = os.environ.get("ECS_SPRITES_WEB_TESTS") or any(each.is_relative_to(HERE) for each in asked)
    return None if is_wanted else True


@pytest.fixture(scope="session")
def runtime():
    from ecs_sprites.web.runtime import find_runtime

    return find_runtime()


@pytest.fixture(scope="session")
def chromium():
    from tests.web.browser import open_chromium

    with open_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def visit(chromium, runtime, tmp_path_factory):
    """`visit(script)` builds a game, and gives a `Visit` of it by a new player."""
    from contextlib import ExitStack

    from ecs_sprites.cli import main
    from tests.web.browser import Visit, serving

    root, built = tmp_path_factory.mktemp("host"), {}
    with serving(root) as address, ExitStack() as ending:

        def visit(script, *options, **settings):
            if script not in built:
                built[script] = f"games/{len(built)}"
                assert main(["build", str(script), "--web", "-o", str(root / built[script]), *options]) == 0
            return ending.enter_context(Visit(chromium, f"{address}{built[script]}/", **settings))

        visit.root, visit.address = root, address
        yield visit
