"""Collecting cyclic garbage on the GUI thread only.

Python would do it on any thread, and Qt's objects may crash if they are destroyed on another.
"""

import gc
import sys

from PySide6.QtCore import QObject, QTimer


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=200)
        self._modules = 0
        self.timeout.connect(self._collect)
        gc.disable()
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) > self._modules + 20:  # going over the objects of new libraries would stall a frame
            self._modules = len(sys.modules)
            gc.freeze()
        due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

    def close(self) -> None:
        self.stop()
        gc.enable()
