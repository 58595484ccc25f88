"""Lets Python exit while daemon threads are calling _core.

Python kills a daemon thread that asks for the GIL during shutdown, and inside C++ code that aborts the process. So
just before the shutdown, such threads are interrupted and made to leave by SystemExit, which ends a thread in silence.
"""

import atexit
import threading
import time

from . import _core

# Loading a network and reading from a pipe cannot be interrupted, and must not keep Python from exiting.
_MOST_SECONDS_TO_WAIT = 10

_callers: set[threading.Thread] = set()
_is_exiting = False


class NativeCall:
    """Surrounds each call of _core that may give up the GIL. A generator would cost as much as reading a position."""

    def __enter__(self) -> None:
        thread = threading.current_thread()
        if thread is not threading.main_thread():
            _callers.add(thread)
            if _is_exiting:
                self.__exit__()

    def __exit__(self, *_: object) -> None:
        if _callers and (thread := threading.current_thread()) in _callers:
            _callers.discard(thread)
            if _is_exiting:
                raise SystemExit


@atexit.register
def _end_calls() -> None:
    global _is_exiting
    _is_exiting = True
    _core.interrupt_other_threads()
    deadline = time.monotonic() + _MOST_SECONDS_TO_WAIT
    # After a fork, the parent's threads are still listed, but not alive.
    while any(thread.is_alive() for thread in _callers.copy()) and time.monotonic() < deadline:
        time.sleep(0.005)
