"""The one timer that moves the clock on and redraws."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

_TICK_MS = 16
_FRAME_MS = 30  # in a drag, the next picture waits for an answer only until this long after the last was begun


class Redrawing(QObject):
    """A change only marks the window as dirty, so that one later redraw serves many changes."""

    def __init__(self, parent: QObject, tick: Callable[[], None], redraw: Callable[[], None]) -> None:
        super().__init__(parent)
        self._tick = tick
        self._redraw = redraw
        self._is_dirty = True
        self._deadline = 0.0
        self._redrawn_at = 0.0
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_timeout)
        self._timer.start()

    def at_once(self) -> None:
        """Redraw as soon as the waiting events have been handled."""
        self._mark_dirty()
        self._wake_in(0)

    def within_a_tick(self) -> None:
        """Redraw at most one tick after the first change, which gives an answer that is on its way time to arrive."""
        self._mark_dirty()
        self._wake_in(max(round(1e3 * (self._deadline - time.perf_counter())), 0))

    def stop(self) -> None:
        self._timer.stop()

    def _mark_dirty(self) -> None:
        if not self._is_dirty:
            self._is_dirty = True
            now = time.perf_counter()
            is_in_motion = now - self._redrawn_at < 2 * _FRAME_MS / 1e3
            self._deadline = now + _TICK_MS / 1e3
            if is_in_motion:
                self._deadline = min(self._deadline, self._redrawn_at + _FRAME_MS / 1e3)

    def _wake_in(self, milliseconds: int) -> None:
        if self._timer.isActive():
            self._timer.start(milliseconds)

    def _on_timeout(self) -> None:
        self._tick()
        if self._timer.interval() != _TICK_MS:
            self._wake_in(_TICK_MS)
        if self._is_dirty:
            self._is_dirty = False
            self._redrawn_at = time.perf_counter()
            self._redraw()
