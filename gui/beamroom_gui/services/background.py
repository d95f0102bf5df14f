"""A long job on a thread of its own, and the bar that shows it."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton

from beamroom.common.errors import InputError
from beamroom.common.progress import Cancelled, Progress, cancelled_when, listening
from beamroom_gui.widgets.controls import label, row, shrinkable

Work = Callable[[], Any]


class ProgressBar(QFrame):
    """What is being done, how far it is, and Cancel."""

    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.words = shrinkable(label(wrap=True))
        self.bar = QProgressBar()
        self.button = QPushButton("Cancel")
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(140, 8)
        self.button.setAutoDefault(False)
        self.button.clicked.connect(lambda: cancel())
        self.row = row(self.words, self.bar, self.button, margins=(10, 4, 4, 4), spacing=10)
        self.row.setStretch(0, 1)
        self.setLayout(self.row)

    def show_progress(self, progress: Progress) -> None:
        self.words.setText(str(progress))
        self.bar.setMaximum(1000 if progress.fraction else 0)
        self.bar.setValue(round(1000 * progress.fraction))


class Job(ProgressBar):
    """Runs one piece of work at a time. Whatever else the work reports arrives as `news`, on the GUI thread."""

    news = Signal(object)
    running_changed = Signal(bool)
    _reported = Signal(object, object)
    _ended = Signal(object, object, object)

    def __init__(self, stopped: str = "Stopped.") -> None:
        super().__init__(self.cancel)
        self._thread: threading.Thread | None = None
        self._ending: list[threading.Thread] = []
        self._cancel = threading.Event()
        self._stopped = stopped
        self._reported.connect(self._hear, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._end, Qt.ConnectionType.QueuedConnection)
        self.setMinimumHeight(self.button.sizeHint().height() + 10)
        self.say("")

    @property
    def running(self) -> bool:
        return self._thread is not None

    def say(self, text: str, problem: bool = False) -> None:
        self.words.setText(text)
        self.words.setObjectName("problem" if problem else "")
        self.words.style().polish(self.words)
        self.bar.setVisible(self.running)
        self.button.setVisible(self.running)

    def start(self, doing: str, work: Work, done: Callable[[Any], object] = lambda _: None) -> None:
        self.abandon()
        cancel = self._cancel = threading.Event()

        def run() -> None:
            try:
                with listening(lambda news: self._reported.emit(cancel, news)), cancelled_when(cancel.is_set):
                    outcome = work()
            except (Cancelled, InputError) as error:
                outcome = error
            except Exception as error:
                logging.getLogger(__name__).exception("a job failed")
                outcome = InputError(f"That failed unexpectedly: {error!r}")
            self._ended.emit(cancel, outcome, done)

        self._thread = threading.Thread(target=run, name="beamroom-job", daemon=True)
        self._thread.start()
        self.say("")
        self.show_progress(Progress(0, doing))
        self.running_changed.emit(True)

    def cancel(self) -> None:
        self._cancel.set()

    def abandon(self) -> None:
        """Cancel without waiting. Nothing more of this job is delivered."""
        self._cancel.set()
        self._ending = [thread for thread in (*self._ending, self._thread) if thread and thread.is_alive()]
        self._thread, self._cancel = None, threading.Event()

    def shut_down(self) -> None:
        self.abandon()
        for thread in self._ending:
            thread.join()

    def _hear(self, job: threading.Event, news: object) -> None:
        if job is self._cancel:
            self.show_progress(news) if isinstance(news, Progress) else self.news.emit(news)

    def _end(self, job: threading.Event, outcome: object, done: Callable[[Any], object]) -> None:
        if job is not self._cancel:
            return
        self.abandon()
        failed = isinstance(outcome, InputError)
        self.say(str(outcome) if failed else self._stopped if isinstance(outcome, Cancelled) else "", failed)
        self.running_changed.emit(False)
        if not isinstance(outcome, BaseException):
            done(outcome)
