"""Collecting cyclic garbage on the GUI thread only.

Python would do it on any thread, and Qt's objects may crash if they are destroyed on another.
"""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MS = 200
_MODULES_OF_A_LIBRARY = 20  # so many new ones mean that a library has been loaded


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_INTERVAL_MS)
        self._modules = 0
        self.timeout.connect(self._collect)
        gc.disable()
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) > self._modules + _MODULES_OF_A_LIBRARY:  # going over its objects would stall a frame
            self._modules = len(sys.modules)
            gc.freeze()
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        due = [generation for generation, (count, threshold) in enumerate(counts) if count > threshold]
        if 0 in due:
            gc.collect(max(due))

    def close(self) -> None:
        self.stop()
        gc.enable()
