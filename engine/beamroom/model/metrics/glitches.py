"""How often and for how long players have glitches."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beamroom.model.glitches import Viewing, per_minute, seconds
from beamroom.model.metrics.gathering import Figure, LongestStreak, MeanOverUsers
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, Metric


class _Moment(NamedTuple):
    viewing: Viewing
    in_glitch: np.ndarray  # (N,)


class _InTime:
    """A figure of slots that follow each other in time. It is None if they are not known to, or if one is left out."""

    def __init__(self) -> None:
        self._slots = 0
        self._next_slot: int | None = None
        self._slot_s: float | None = None

    def add(self, moment: _Moment) -> None:
        viewing = moment.viewing
        follows = not self._slots or (viewing.slot == self._next_slot and viewing.slot_s == self._slot_s)
        self._slot_s = viewing.slot_s if follows else None
        self._next_slot = viewing.slot + 1
        self._slots += 1
        self._take(moment)

    def figure(self) -> Figure:
        return None if self._slot_s is None else self._figure(self._slot_s)

    def _take(self, moment: _Moment) -> None:
        pass

    def _figure(self, slot_s: float) -> Figure:
        return slot_s


class _Duration(_InTime):
    def _figure(self, slot_s: float) -> float:
        return seconds(self._slots, slot_s)


class _Longest(_InTime):
    def __init__(self) -> None:
        super().__init__()
        self._streak = LongestStreak()

    def _take(self, moment: _Moment) -> None:
        self._streak.add(moment.in_glitch)

    def _figure(self, slot_s: float) -> float:
        return seconds(self._streak.figure(), slot_s)


class _RateByUser(_InTime):
    """A glitch that is under way in the first slot counts, or a player who is never served would have none."""

    def _take(self, moment: _Moment) -> None:
        if self._slots == 1:
            self._first = self._before = moment
            self._begun = np.zeros(len(moment.in_glitch), int)
        self._begun += moment.in_glitch > self._before.in_glitch
        self._before = moment

    def _figure(self, slot_s: float) -> Figure:
        under_way = self._first.in_glitch
        if not self._first.viewing.is_excerpt:
            return per_minute(under_way + self._begun, self._slots, slot_s).tolist()
        # Scaled up from a few seconds, those under way would be counted many times. A minute has only one start.
        return (under_way + per_minute(self._begun, self._slots - 1, slot_s)).tolist() if self._slots > 1 else None


class _Rate(_RateByUser):
    def _figure(self, slot_s: float) -> float | None:
        by_user = super()._figure(slot_s)
        return None if by_user is None else float(np.mean(by_user))


PER_MINUTE = Metric(
    name="glitches_per_minute",
    title="Glitches",
    meaning="the [glitches](glitches.md) that a player has in a minute, as a mean over players",
    unit="per minute",
    range=FROM_ZERO,
    higher_is_better=False,
    measure=lambda slot: _Moment(slot.viewing, slot.in_glitch),
    gather=_Rate,
    is_usual=False,
)
BY_USER = replace(
    PER_MINUTE,
    name="user_glitches_per_minute",
    meaning="for each user, their glitches in a minute",
    gather=_RateByUser,
)
LONGEST = replace(
    PER_MINUTE,
    name="longest_glitch_s",
    title="Longest glitch",
    meaning="the longest glitch of any player (not a mean)",
    unit="s",
    capped_by="duration_s",
    gather=_Longest,
    axis_label="Longest glitch in a replicate (s)",
    caveat="The longest glitch is that of a replicate, and cannot outlast its {slots} slots; --slots lengthens them.",
)
TIME_IN_GLITCH = Metric(
    name="time_in_glitch",
    title="Time in a glitch",
    meaning="the users who are in a glitch",
    unit="fraction",
    range=FRACTION,
    higher_is_better=False,
    measure=lambda slot: slot.in_glitch,
    gather=MeanOverUsers,
    is_usual=False,
)
SHORTEST_VISIBLE = replace(
    PER_MINUTE,
    name="shortest_visible_glitch_s",
    title="Shortest glitch that can be seen",
    meaning="the slot spacing: a shorter glitch is missed, or counted as this long",
    unit="s",
    gather=_InTime,
)
DURATION = replace(
    SHORTEST_VISIBLE,
    name="duration_s",
    title="Duration",
    meaning="the slots times their spacing (not a mean)",
    gather=_Duration,
)
