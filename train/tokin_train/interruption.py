import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event


@contextmanager
def deferred_interruption() -> Iterator[Event]:
    """Within it, Ctrl-C and SIGTERM only set the event, so that the work can stop at a good place."""
    is_interrupted = Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    previous = [signal.signal(number, lambda *_: is_interrupted.set()) for number in numbers]
    try:
        yield is_interrupted
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)
