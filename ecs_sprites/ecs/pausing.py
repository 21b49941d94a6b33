"""Pausing the thread that plays a world, so that another thread sees the world at one moment.

A game changes its world through arrays and plain objects, which no lock can guard. So the game's thread stops
at its next step. If none comes, it is stopped as a debugger would, once it is outside the library.
"""

from __future__ import annotations

import ctypes
import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from types import CodeType, FrameType
from typing import TYPE_CHECKING

import ecs_sprites.kernels.tracing as kernel
from ecs_sprites.ecs.esper_link import ENTERED, holds_lock

if TYPE_CHECKING:
    from ecs_sprites.ecs.store import Store

_NEXT_STEP = 1.0
"""Seconds after a step for which another one is expected."""
_LONGEST_WRITE = 0.25
"""Seconds after which a call into C is taken to be asleep, and not writing to an array."""
_WAITING = ("threading", "queue", "selectors", "concurrent.futures.thread", __name__)
_DRIVERS = ("ecs_sprites.app.", "ecs_sprites.cli", "ecs_sprites.__main__")
"""Our modules that are on the stack for as long as a game runs, and change worlds only by whole calls."""
_TOOL = 4
"""Our number in `sys.monitoring`."""
_turn = threading.RLock()


class _Pause:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()
        self.gate = threading.Lock()
        """Held for a thread that is asleep, so that it stops as soon as it wakes."""
        self.is_gate_held = False
        self.traced: set[CodeType] = set()

    def sit_out(self) -> None:
        self.begun.set()
        self.ended.wait()


class GameThread:
    """A thread that has made or stepped a world."""

    def __init__(self) -> None:
        self.ident, self.is_alive, self.is_queued = threading.get_ident(), True, False
        self.stepped = -math.inf
        self.pause: _Pause | None = None
        self.ending = threading.Lock()
        if sys.version_info < (3, 12):
            self._state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))()
        self._own_tracer = sys.gettrace()
        self._tracer = self.on_trace
        """Kept, as Python may call it once more after it has been taken off."""

    def before_step(self) -> None:
        """Let a thread that waits for the world have it."""
        if (pause := self.pause) is None:
            self._own_tracer = sys.gettrace()
        elif not holds_lock():
            pause.sit_out()
        self.stepped = monotonic()

    def on_trace(self) -> None:
        """Runs in the thread itself, between two of its instructions."""
        if (pause := self.pause) is None:
            if sys.version_info < (3, 12):
                sys.settrace(self._own_tracer)
            return
        with pause.gate:
            pass
        if not (holds_lock() or _is_changing(sys._getframe())):
            pause.sit_out()

    def stop(self, pause: _Pause) -> None:
        """From another thread: return once this one is outside the library, and will stay so."""
        traced_at = math.inf
        while not (pause.begun.is_set() or self.is_queued) and (frame := self._frame()) is not None:
            waits = frame.f_globals.get("__name__") in _WAITING and not _is_changing(frame)
            if waits or pause.traced or monotonic() > self.stepped + _NEXT_STEP:
                self._trace(frame, pause)
                traced_at = min(traced_at, monotonic())
            if waits or monotonic() > traced_at + _LONGEST_WRITE:
                pause.gate.acquire()
                if self._frame() is frame and not (ENTERED or _is_changing(frame)):
                    pause.is_gate_held = True
                    return
                pause.gate.release()
            pause.begun.wait(0.002)

    def _frame(self) -> FrameType | None:
        return sys._current_frames().get(self.ident) if self.is_alive else None

    def _trace(self, frame: FrameType, pause: _Pause) -> None:
        """Have the thread call `on_trace` before each instruction."""
        if sys.version_info >= (3, 12):
            events = sys.monitoring.events
            if sys.monitoring.get_tool(_TOOL) is None:
                sys.monitoring.use_tool_id(_TOOL, "ecs_sprites")
                sys.monitoring.register_callback(_TOOL, events.INSTRUCTION, _on_instruction)
            for each in _stack(frame):
                if not each.f_globals.get("__name__", "").startswith("ecs_sprites.ecs"):
                    pause.traced.add(each.f_code)
                    sys.monitoring.set_local_events(_TOOL, each.f_code, events.INSTRUCTION)
        else:
            frame.f_trace_opcodes = True
            pause.traced.add(frame.f_code)
            with self.ending:
                if self.is_alive:
                    state, function = ctypes.c_void_p(self._state), ctypes.c_void_p(kernel.TRACE_FUNCTION)
                    ctypes.pythonapi._PyEval_SetTrace(state, function, ctypes.py_object(self._tracer))


class _Lifespan:
    """Python drops it just before it frees the thread's state."""

    def __init__(self) -> None:
        self.thread = GameThread()

    def __del__(self) -> None:
        with self.thread.ending:
            self.thread.is_alive = False


class _Local(threading.local):
    def __init__(self) -> None:
        self.lifespan = _Lifespan()
        self.thread = self.lifespan.thread


CURRENT = _Local()
"""Its `thread` is the `GameThread` of whoever reads it."""


@contextmanager
def one_moment(store: Store) -> Iterator[None]:
    """A context in which the world is esper's current one, and the thread that plays it stands still."""
    thread = store.thread
    if thread is CURRENT.thread or holds_lock():
        with store.link:
            yield
        return
    try:
        CURRENT.thread.is_queued = True
        with _turn:
            CURRENT.thread.is_queued = False
            with _paused(thread), store.link:
                yield
    finally:
        CURRENT.thread.is_queued = False


@contextmanager
def _paused(thread: GameThread) -> Iterator[None]:
    pause = thread.pause = _Pause()
    try:
        thread.stop(pause)
        yield
    finally:
        thread.pause = None
        if sys.version_info >= (3, 12):
            for code in pause.traced:
                sys.monitoring.set_local_events(_TOOL, code, 0)
        pause.ended.set()
        if pause.is_gate_held:
            pause.gate.release()


def _on_instruction(code: CodeType, offset: int) -> None:
    CURRENT.thread.on_trace()


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_changing(frame: FrameType) -> bool:
    """Whether the thread is inside a call that may have a world half changed."""
    for each in _stack(frame):
        module = each.f_globals.get("__name__", "")
        is_gate = each.f_code in (GameThread.on_trace.__code__, _on_instruction.__code__)
        if module.startswith("ecs_sprites.") and not (module.startswith(_DRIVERS) or is_gate):
            return True
    return False


def _after_fork() -> None:
    global _turn
    _turn, CURRENT.thread.pause = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
