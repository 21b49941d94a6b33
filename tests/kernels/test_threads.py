import os
import subprocess
import sys
import threading

import pytest

from ecs_sprites.kernels.threads import run_in_parts


@pytest.mark.parametrize("threads", [1, 2, 3, 16])
@pytest.mark.parametrize(("count", "least"), [(0, 1), (1, 0), (19, 10), (20, 10), (1001, 7)])
def test_the_parts_cover_every_item_once(monkeypatch, threads, count, least):
    monkeypatch.setenv("ECS_SPRITES_THREADS", str(threads))
    parts = []
    run_in_parts(lambda start, stop: parts.append(range(start, stop)), count, least)
    assert sorted(item for part in parts for item in part) == list(range(count))
    assert len(parts) <= threads
    assert len(parts) == 1 or min(map(len, parts)) >= least


def test_the_parts_run_side_by_side_and_the_first_error_is_raised(monkeypatch):
    monkeypatch.setenv("ECS_SPRITES_THREADS", "3")
    together = threading.Barrier(3, timeout=20)

    def kernel(start, stop):
        together.wait()
        if start:
            raise KeyError(start)

    with pytest.raises(KeyError, match="10"):
        run_in_parts(kernel, 30, 1)


@pytest.mark.parametrize("text", ["0", "-1", "two"])
def test_a_bad_thread_count_is_named(monkeypatch, text):
    monkeypatch.setenv("ECS_SPRITES_THREADS", text)
    with pytest.raises(ValueError, match="ECS_SPRITES_THREADS"):
        run_in_parts(print, 10, 1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_threads_work_after_a_fork_and_at_exit():
    program = """
import atexit, os, threading
from ecs_sprites.kernels.threads import run_in_parts
together = threading.Barrier(2, timeout=20)
run_in_parts(lambda start, stop: together.wait(), 2, 1)
if not os.fork():
    run_in_parts(lambda start, stop: together.wait(), 2, 1)
    os._exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))
parts = []
atexit.register(lambda: (run_in_parts(lambda *part: parts.append(part), 2, 1), print(sorted(parts))))
"""
    environment = os.environ | {"ECS_SPRITES_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout == "7\n[(0, 1), (1, 2)]\n", done.stderr
