import io
import sys
import time

import pytest

from ecs_sprites import progress


def shown(monkeypatch, terminal, quiet_seconds):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_seconds)
    with progress.progress_bar("Packing", 4) as bar:
        time.sleep(0.11)  # tqdm redraws ten times a second at most
        bar.update(2)
    return stream.getvalue()


def test_long_work_on_a_terminal_shows_a_bar_and_then_erases_it(monkeypatch):
    *_, bar, blank, rest = shown(monkeypatch, True, 0.01).split("\r")
    assert bar.startswith("Packing:  50%") and blank.isspace() and not rest


@pytest.mark.parametrize(("terminal", "quiet_seconds"), [(False, 0), (True, 1000)])
def test_silent_in_a_pipe_and_for_short_work(monkeypatch, terminal, quiet_seconds):
    assert shown(monkeypatch, terminal, quiet_seconds) == ""


def test_silent_with_no_console(monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    with progress.progress_bar("Packing") as bar:
        assert bar.disable
