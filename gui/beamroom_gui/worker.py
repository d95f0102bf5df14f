"""The one way to work off the GUI thread.

Work is a function with no arguments, which reports and is cancelled through `beamroom.common.progress`. All that comes
of it arrives on the GUI thread. The GUI thread holds each task until the other thread has let go of it, so no Qt object
is ever freed there.
"""

import logging
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.progress import Cancelled, Progress


class Policy(Enum):
    IN_ORDER = auto()  # every task runs to its end, even while shutting down, since it may be writing a file
    NEWEST_WINS = auto()  # a new task abandons the earlier ones


@dataclass
class _Task:
    number: int
    work: Callable[[], Any]
    on_result: Callable[[Any], object] | None
    on_failure: Callable[[InputError], object] | None
    stop: threading.Event = field(default_factory=threading.Event)
    is_abandoned: bool = False
    result: Any = None
    error: InputError | Cancelled | None = None


def report_each(results: Iterable[object]) -> None:
    """Report ever better results. None among them is only a chance to be cancelled."""
    for result in results:
        if result is None:
            progress.checkpoint()
        else:
            progress.report(result)


class Worker(QObject):
    """Runs tasks one at a time, on a thread of its own that starts with the first."""

    progressed = Signal(Progress)
    yielded = Signal(object)  # a partial result
    returned = Signal(object)
    failed = Signal(InputError)
    cancelled = Signal()
    busy_changed = Signal(bool)

    _reported = Signal(int, object)
    _ended = Signal(int)

    def __init__(self, name: str, policy: Policy, prepare: Callable[[], object] | None = None) -> None:
        """`prepare` runs before each task, and nothing but shutting down interrupts it."""
        super().__init__()
        self._policy = policy
        self._prepare = prepare
        self._numbers = count()
        self._tasks: dict[int, _Task] = {}
        self._queue: SimpleQueue[_Task | None] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name=f"beamroom-{name}", daemon=True)
        self._reported.connect(self._deliver_report, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver_ending, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether the end of some task is still to be delivered."""
        return any(not task.is_abandoned for task in self._tasks.values())

    def submit[Result](
        self,
        work: Callable[[], Result],
        on_result: Callable[[Result], object] | None = None,
        on_failure: Callable[[InputError], object] | None = None,
    ) -> None:
        """Queue `work`. The signals speak of every task, and the two callbacks of this one only."""
        if self._closing.is_set():
            return
        was_busy = self.busy
        if self._policy is Policy.NEWEST_WINS:
            self._abandon_tasks()
        task = _Task(next(self._numbers), work, on_result, on_failure)
        self._tasks[task.number] = task
        self._queue.put(task)
        if self._thread.ident is None:
            self._thread.start()
        if not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Stop each task at its next checkpoint. Its last reports still arrive, and then `cancelled`."""
        for task in self._tasks.values():
            task.stop.set()

    def abandon(self) -> None:
        """Cancel, and deliver nothing more of the present tasks."""
        was_busy = self.busy
        self._abandon_tasks()
        if was_busy:
            self.busy_changed.emit(False)

    def shut_down(self, patience_s: float | None = None) -> None:
        """Deliver nothing more, and wait for the thread to end."""
        self._closing.set()
        if self._policy is Policy.NEWEST_WINS:
            self.cancel()
        for task in self._tasks.values():
            task.is_abandoned = True
        self._queue.put(None)
        if self._thread.is_alive():
            self._thread.join(patience_s)

    def _abandon_tasks(self) -> None:
        for task in self._tasks.values():
            task.is_abandoned = True
            task.stop.set()

    def _deliver_report(self, number: int, news: object) -> None:
        if self._tasks[number].is_abandoned:
            return
        if isinstance(news, Progress):
            self.progressed.emit(news)
        else:
            self.yielded.emit(news)

    def _deliver_ending(self, number: int) -> None:
        task = self._tasks.pop(number)
        if task.is_abandoned:
            return
        if not self.busy:
            self.busy_changed.emit(False)
        if isinstance(task.error, Cancelled):
            self.cancelled.emit()
        elif task.error is not None:
            self.failed.emit(task.error)
            if task.on_failure:
                task.on_failure(task.error)
        else:
            self.returned.emit(task.result)
            if task.on_result:
                task.on_result(task.result)

    # The rest runs on the worker's thread.

    def _serve(self) -> None:
        while task := self._queue.get():
            number = task.number
            self._run(task)
            del task  # before the GUI thread hears of the end, so that the last reference is its own
            self._ended.emit(number)

    def _run(self, task: _Task) -> None:
        number = task.number
        try:
            with progress.listening(lambda news: self._reported.emit(number, news)):
                if self._prepare:
                    with progress.cancelled_when(self._closing.is_set):
                        self._prepare()
                with progress.cancelled_when(task.stop.is_set):
                    progress.checkpoint()
                    task.result = task.work()
        except Cancelled:
            task.error = Cancelled()  # without a traceback, which would keep the work's arrays alive
        except InputError as error:
            task.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("work in the background failed")
            task.error = InputError(f"That failed unexpectedly: {error!r}")
