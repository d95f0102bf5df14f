"""Work that gives ever better answers, on a thread of its own. The newest request wins."""

import logging
import threading
from collections.abc import Iterator

from PySide6.QtCore import QObject, Qt, Signal

from beamroom.common.errors import InputError


class Refiner(QObject):
    """`found` carries each answer that is not None to the GUI thread, unless its work has been replaced."""

    found = Signal(object)
    failed = Signal(str)
    _yielded = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._work: Iterator | None = None
        self._closed = False
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._yielded.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._latest: Iterator | None = None

    @property
    def busy(self) -> bool:
        return self._work is not None

    def submit(self, work: Iterator | None) -> None:
        """The iterator should yield every few milliseconds, if only None. Submitting None stops all work."""
        with self._changed:
            self._work = self._latest = work
            self._changed.notify()
        if work and not self._thread and not self._closed:
            self._thread = threading.Thread(target=self._run, name="beamroom-refiner", daemon=True)
            self._thread.start()

    def close(self) -> None:
        self._closed = True
        self.submit(None)
        if self._thread:
            self._thread.join()

    def _deliver(self, work: Iterator, answer: object) -> None:
        if work is self._latest:
            self.failed.emit(str(answer)) if isinstance(answer, Exception) else self.found.emit(answer)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._work or self._closed)
                if (work := self._work) is None:
                    return
            try:
                for answer in work:
                    if work is not self._work:
                        break
                    if answer is not None:
                        self._yielded.emit(work, answer)
            except Exception as error:
                if not isinstance(error, InputError):
                    logging.getLogger(__name__).exception("background work failed")
                self._yielded.emit(work, error)
            with self._changed:
                self._work = None if work is self._work else self._work
