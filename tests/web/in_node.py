"""A plugin for pytest under Node. It skips a test at the moment that it starts a thread or a process."""

import subprocess
import threading
from collections import defaultdict

import pytest


def pytest_addoption(parser):
    parser.addoption("--half", type=int, help="0 or 1, to run every other test")
    parser.addoption("--seeds", type=int, default=1000, help="the most seeds of each random test to run")


def pytest_collection_modifyitems(config, items):
    seeds = defaultdict(dict)

    def is_wanted(item):
        seed = item.callspec.params.get("seed") if hasattr(item, "callspec") else None
        seen = seeds[item.nodeid.partition("[")[0]]
        return seen.setdefault(seed, len(seen)) < config.getoption("seeds")

    items[:] = filter(is_wanted, items)
    if (half := config.getoption("half")) is not None:
        items[:] = items[half::2]


def pytest_configure():
    threading.Thread.start = lambda *_: pytest.skip("a page has no threads")
    subprocess.Popen.__init__ = lambda *_, **__: pytest.skip("a page has no processes")
    subprocess.Popen.__del__ = lambda _: None
