"""A plugin for pytest under Node. It skips a test at the moment that it starts a thread or a process."""

import subprocess
import threading
import zlib
from collections import defaultdict
from itertools import count

import pytest


def pytest_addoption(parser):
    parser.addoption("--half", type=int, help="0 or 1: the half of the files to run")
    parser.addoption("--cases", type=int, help="the most cases of each test to run")


def pytest_ignore_collect(collection_path, config):
    is_others = zlib.crc32(collection_path.name.encode()) % 2 != config.getoption("half")
    return True if collection_path.name.startswith("test_") and is_others else None


def pytest_collection_modifyitems(config, items):
    cases = defaultdict(count)
    items[:] = [
        each for each in items if next(cases[each.nodeid.partition("[")[0]]) < config.getoption("cases")
    ]


def pytest_configure():
    threading.Thread.start = lambda *_: pytest.skip("a page has no threads")
    subprocess.Popen.__init__ = lambda *_, **__: pytest.skip("a page has no processes")
    subprocess.Popen.__del__ = lambda _: None
