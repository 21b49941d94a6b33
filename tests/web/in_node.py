"""A plugin for pytest under Node. It skips a test at the moment that it starts a thread or a process."""

import subprocess
import threading

import pytest


def pytest_addoption(parser):
    parser.addoption("--half", type=int, help="0 or 1, to run every other test")


def pytest_collection_modifyitems(config, items):
    if (half := config.getoption("half")) is not None:
        items[:] = items[half::2]


def pytest_configure():
    threading.Thread.start = lambda *_: pytest.skip("a page has no threads")
    subprocess.Popen.__init__ = lambda *_, **__: pytest.skip("a page has no processes")
    subprocess.Popen.__del__ = lambda _: None
