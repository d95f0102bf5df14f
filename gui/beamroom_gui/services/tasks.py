"""Reading and writing files off the GUI thread."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from beamroom.common.errors import InputError


class Tasks(QObject):
    """One at a time and in order. Callbacks run on the GUI thread."""

    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self.pending = 0
        self._closed = False
        self._pool = ThreadPoolExecutor(1, "beamroom-files")
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, work: Callable[[], Any], done: Callable[[Any], None], failed: Callable[[InputError], None]) -> None:
        self.pending += 1
        self._pool.submit(work).add_done_callback(lambda future: self._finished.emit(future, done, failed))

    def _deliver(self, future: Future, done: Callable[[Any], None], failed: Callable[[InputError], None]) -> None:
        self.pending -= 1
        error = future.exception()
        if self._closed:
            return
        if error is None:
            done(future.result())
        elif isinstance(error, InputError):
            failed(error)
        else:
            logging.getLogger(__name__).error("a file task failed", exc_info=error)
            failed(InputError(f"That failed unexpectedly: {error!r}"))

    def close(self) -> None:
        """Waits, so that a snapshot being written is finished."""
        self._closed = True
        self._pool.shutdown()
