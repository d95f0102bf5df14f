"""The stretch of the timeline that the lanes show: all of it, until it is zoomed."""

import numpy as np

_FEWEST_SLOTS = 20


class Span:
    def __init__(self) -> None:
        self.first = 0
        self.slots = self._whole = _FEWEST_SLOTS

    @property
    def stop(self) -> int:
        return self.first + self.slots

    def fit(self, whole: int) -> None:
        """Take the timeline's length."""
        self.first = 0
        self.slots = self._whole = max(whole, 2)

    def follow(self, slot: int) -> None:
        if not self.first <= slot < self.stop:
            self._start_at(slot - self.slots // 2)

    def zoom(self, factor: float, fraction: float) -> None:
        """The slot at that fraction of the width stays where it is."""
        anchor = self.first + fraction * self.slots
        self.slots = min(max(round(self.slots * factor), _FEWEST_SLOTS), self._whole)
        self._start_at(anchor - fraction * self.slots)

    def pan(self, fraction: float) -> None:
        self._start_at(self.first + fraction * self.slots)

    def _start_at(self, slot: float) -> None:
        self.first = min(max(round(slot), 0), self._whole - self.slots)

    def fraction_of(self, slot: float) -> float:
        return (slot - self.first) / self.slots

    def slot_at(self, fraction: float) -> int:
        return min(int(self.first + fraction * self.slots), self.stop - 1)

    def pooled(self, by_slot: np.ndarray, width: int) -> np.ndarray:
        """The greatest value under each of so many pixels."""
        shown = by_slot[self.first : self.stop]
        return np.maximum.reduceat(np.pad(shown, (0, self.slots - len(shown))), np.arange(width) * self.slots // width)
