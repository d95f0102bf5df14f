"""The one way in which long work reports how far it is, and is cancelled.

Work calls `report` and `checkpoint`, and takes no argument for either. Whoever starts the work wraps it in `listening`
and `cancelled_when`. Both follow the work into `threads.in_order` and `jobs.run_job`.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from beamroom.common import interrupts

Listener = Callable[[Any], object]

_IN_MINUTES_FROM_S = 90
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_conditions: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("conditions", default=())


class Cancelled(BaseException):
    """The work is no longer wanted. Like KeyboardInterrupt, it passes through code that catches failures."""


class Progress(NamedTuple):
    fraction: float
    doing: str
    seconds_left: float | None = None
    is_last_word: bool = False  # a long silence follows, so it must not be skipped

    @classmethod
    def since(cls, started: float, done: float, left: float, fraction: float, doing: str) -> Progress:
        """Progress with an estimate, from the work `done` since the perf_counter `started`, and the work `left`."""
        if done <= 0:
            return cls(fraction, doing)
        return cls(fraction, doing, (time.perf_counter() - started) * left / done)

    def __str__(self) -> str:
        if self.seconds_left is None:
            return self.doing
        if self.seconds_left >= _IN_MINUTES_FROM_S:
            return f"{self.doing}; about {self.seconds_left / 60:.0f} min left"
        return f"{self.doing}; about {max(self.seconds_left, 1):.0f} s left"


def checkpoint() -> None:
    """Raise Cancelled if the work is no longer wanted, and KeyboardInterrupt if a Ctrl-C was lost."""
    interrupts.raise_pending()
    for is_cancelled in _conditions.get():
        if is_cancelled():
            raise Cancelled


def report(news: Any) -> None:
    """Give the listener a `Progress`, or a partial result. Every report is also a checkpoint."""
    if listener := _listener.get():
        listener(news)
    checkpoint()


@contextmanager
def _holding[Value](variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def listening(listener: Listener | None) -> AbstractContextManager[None]:
    """Send the block's reports to `listener` in place of the present one. None silences them."""
    return _holding(_listener, listener)


def cancelled_when(condition: Callable[[], bool]) -> AbstractContextManager[None]:
    """Make the block's checkpoints raise once `condition` holds, as well as when they already would."""
    return _holding(_conditions, (*_conditions.get(), condition))


def reworded(change: Callable[[Progress], Progress]) -> Listener:
    """A listener for a step of a larger task. It gives the present listener the step's progress, as the task's."""
    outer = _listener.get()

    def hear(news: Any) -> None:
        if outer and isinstance(news, Progress):
            outer(change(news))

    return hear
