"""A time limit that also holds in code that never looks at the clock."""

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from traceback import walk_stack
from types import FrameType

from ..kernel.errors import Error
from .clock import OutOfTime, time_limit

GRACE_SECONDS, RETRY_SECONDS = 0.25, 0.01
LONGEST_SECONDS = 1e8  # the most that every system's timer takes


def _ring(_: int, frame: FrameType | None) -> None:
    """Wait where an exception would be lost, or leave an import or a clean-up half done."""
    modules = [caller.f_globals.get("__name__") for caller, _ in walk_stack(frame)]
    if modules[0] in ("weakref", "contextlib", __name__) or "importlib._bootstrap" in modules:
        signal.setitimer(signal.ITIMER_REAL, RETRY_SECONDS, GRACE_SECONDS)
    else:
        raise OutOfTime


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A search makes many small objects and few cycles, and a collected term is built again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and max(thresholds[0], 200_000))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def hard_limit(seconds: float) -> Iterator[None]:
    """Like `time_limit`. Only the main thread gets the signal, and only if no timer is running."""
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds > 0:
        raise Error(f"the timeout must be a positive number of seconds, not {seconds!r}")
    available = (
        hasattr(signal, "setitimer")
        and isfinite(seconds)
        and threading.current_thread() is threading.main_thread()
        and signal.getitimer(signal.ITIMER_REAL)[0] == 0
    )
    with time_limit(min(seconds, LONGEST_SECONDS)), _collecting_seldom():
        if not available:
            yield
            return
        before = signal.signal(signal.SIGALRM, _ring)
        try:
            delay = min(seconds, LONGEST_SECONDS) + GRACE_SECONDS
            signal.setitimer(signal.ITIMER_REAL, delay, GRACE_SECONDS)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL if before is None else before)
