"""The ways in which a metric's values in each slot become one figure for a run."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

Figure = float | list[float] | None  # as JSON holds it


class Gatherer(Protocol):
    def add(self, value: Any, /) -> None:
        """Take the next slot's value."""

    def figure(self) -> Figure:
        """The figure of the slots so far, of which there is at least one."""


class Mean:
    """The mean over slots: of a number, or of each entry of an array."""

    def __init__(self) -> None:
        self._total: float | np.ndarray = 0.0
        self._slots = 0

    def add(self, value: float | np.ndarray) -> None:
        self._total = self._total + value
        self._slots += 1

    def mean(self) -> np.ndarray:
        return np.asarray(self._total / self._slots)

    def figure(self) -> Figure:
        return self.mean().tolist()


class MeanOverUsers(Mean):
    """The mean over slots and users."""

    def figure(self) -> float:
        return float(self.mean().mean())


class LowestUser(Mean):
    """The lowest of the users' means."""

    def figure(self) -> float:
        return float(self.mean().min())


class Total:
    """The sum over slots."""

    def __init__(self) -> None:
        self._total: float = 0

    def add(self, value: float) -> None:
        self._total += value

    def figure(self) -> float:
        return self._total


class Greatest:
    """The greatest value in any slot."""

    def __init__(self) -> None:
        self._greatest = -np.inf

    def add(self, value: float) -> None:
        self._greatest = max(self._greatest, value)

    def figure(self) -> float:
        return self._greatest


class Ever:
    """Whether a flag is set in any slot."""

    def __init__(self) -> None:
        self._was_set = False

    def add(self, flag: bool) -> None:
        self._was_set |= bool(flag)

    def figure(self) -> bool:
        return self._was_set


class Statistic:
    """Any statistic of a number, such as its median, or None if a slot had none. It keeps every slot's value."""

    def __init__(self, statistic: Callable[[list[float]], Any]) -> None:
        self._statistic = statistic
        self._values: list[float] = []

    def add(self, value: float) -> None:
        self._values.append(value)

    def figure(self) -> float | None:
        if not np.isfinite(self._values).all():
            return None
        return float(self._statistic(self._values))


class LongestStreak:
    """The most slots in a row for which any one user's flag is set."""

    def __init__(self) -> None:
        self._streaks: int | np.ndarray = 0
        self._longest = 0

    def add(self, flags: np.ndarray) -> None:
        if np.count_nonzero(flags):
            self._streaks = np.where(flags, self._streaks + 1, 0)
            self._longest = max(self._longest, int(self._streaks.max()))
        else:
            self._streaks = 0

    def figure(self) -> int:
        return self._longest
