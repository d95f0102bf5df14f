"""Which slot is due."""

import time


class Clock:
    """Follows the wall clock, so playback skips slots when solving lags."""

    def __init__(self) -> None:
        self.playing = False
        self.looping = True
        self.speed = 1.0
        self._position = 0.0  # in slots
        self._read_at = time.perf_counter()

    @property
    def slot(self) -> int:
        return int(self._position)

    def seek(self, slot: int) -> None:
        self._position = float(slot)
        self._read_at = time.perf_counter()

    def advance(self, slot_s: float, slots: int) -> None:
        now = time.perf_counter()
        if self.playing:
            self._position += (now - self._read_at) * self.speed / slot_s
        self._read_at = now
        if self._position < slots:
            return
        if self.playing and self.looping:
            self._position = 0.0
        else:
            self.playing = False
            self._position = slots - 1.0
