import io
import sys
import threading

import pytest

from ecs_sprites import progress
from ecs_sprites.progress import Progress


class Stream(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.isatty = lambda: terminal
        self.flushed = threading.Event()

    def flush(self):
        self.flushed.set()


def work(monkeypatch, terminal, seconds_a_step):
    stream, now = Stream(terminal), 0
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "monotonic", lambda: now)
    monkeypatch.setenv("COLUMNS", "80")
    with Progress("Packing", 4) as bar:
        for _ in range(4):
            now += seconds_a_step
            bar.advance()
    return stream.getvalue()


def test_long_work_on_a_terminal_shows_a_bar_and_then_erases_it(monkeypatch):
    lines = work(monkeypatch, True, 1).split("\r")
    assert lines[2] == "Packing [############------------]  50%"
    assert lines[-3].endswith("100%") and lines[-2:] == [" " * len(lines[2]), ""]


@pytest.mark.parametrize(("terminal", "seconds_a_step"), [(False, 1), (True, 0.1)])
def test_silent_in_a_pipe_and_for_short_work(monkeypatch, terminal, seconds_a_step):
    assert work(monkeypatch, terminal, seconds_a_step) == ""


def test_following_work_that_cannot_report(monkeypatch):
    stream = Stream(True)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    with Progress("Reading", 4) as bar, bar.following(lambda: 3):
        assert stream.flushed.wait(30)
    assert "75%" in stream.getvalue()
