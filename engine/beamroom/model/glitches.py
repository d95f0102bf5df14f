"""What a glitch is: slots in a row in which one player's picture is frozen, incomplete or under its target."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from beamroom.model.streams import TOLERANCE

NOTICED_MISSED_VIEW = 0.05  # of the view: about a strip of 5 degrees along one edge


class Symptom(IntEnum):
    """What a player notices in a slot, from the mildest. Where several hold, the gravest is given."""

    NONE = 0
    UNDER_TARGET = 1
    MISSED_VIEW = 2
    LOST_TILES = 3
    UNSERVED = 4

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Viewing(NamedTuple):
    """How a slot is watched, which its problem does not say. Channels from another program have the defaults."""

    slot: int = 0
    slot_s: float | None = None  # None where the slots need not follow each other in time
    headset_target_mbps: float | None = None
    missed_view: np.ndarray | float = 0.0  # (N,) the share of each true view that had not been sent
    is_excerpt: bool = False  # whether the run is cut from longer play, as an experiment's replicates are


def is_under(mbps: np.ndarray | float, target_mbps: float | None) -> np.ndarray:
    """Whether a bitrate misses the target by more than rounding."""
    return np.less(mbps, (target_mbps or 0) * (1 - TOLERANCE))


def symptoms_of(
    requests: np.ndarray, planned_mbps: np.ndarray, served: np.ndarray, headset_mbps: np.ndarray, viewing: Viewing
) -> np.ndarray:
    """(N,) each user's `Symptom`, from their tiles and planned bitrates (N, I). Who asks for nothing has none."""
    planned_mbps = planned_mbps * requests
    is_late = headset_mbps < planned_mbps.sum(1) * (1 - TOLERANCE)
    symptoms = np.zeros(len(requests), np.uint8)
    symptoms[is_under(headset_mbps, viewing.headset_target_mbps)] = Symptom.UNDER_TARGET
    symptoms[np.broadcast_to(viewing.missed_view, len(requests)) >= NOTICED_MISSED_VIEW] = Symptom.MISSED_VIEW
    symptoms[is_late | (requests & (planned_mbps == 0)).any(1)] = Symptom.LOST_TILES
    symptoms[~served] = Symptom.UNSERVED
    return symptoms * requests.any(1)


class Glitch(NamedTuple):
    """Users and slots count from 0."""

    user: int
    slots: range

    @property
    def middle(self) -> int:
        """The slot that stands for it. The first and last are often borderline."""
        return self.slots[(len(self.slots) - 1) // 2]


def runs_of(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the start and the stop of each run of entries that are not 0, along the rows of (N, T)."""
    padded = np.pad(flags != 0, ((0, 0), (1, 1)))
    rows, edges = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), padded.shape[1] - 1)
    return rows[::2], edges[::2], edges[1::2]


def glitches_in(symptoms: np.ndarray, first_slot: int = 0) -> list[Glitch]:
    """The glitches in symptoms (N, T), in the order in which they begin."""
    users, starts, stops = (each.tolist() for each in runs_of(symptoms))
    runs = sorted(zip(starts, users, stops, strict=True))
    return [Glitch(user, range(first_slot + start, first_slot + stop)) for start, user, stop in runs]


def seconds(slots: float, slot_s: float) -> float:
    """How long so many slots last, without the binary dust of 3 times 0.1."""
    return round(slots * slot_s, 9)


def per_minute[Count: (float, np.ndarray)](count: Count, slots: int, slot_s: float) -> Count:
    return 60 * count / seconds(slots, slot_s)


def resolution_note(slot_s: float) -> str:
    return f"The shortest glitch that the slot spacing can see is {1e3 * slot_s:g} ms."


class GlitchFigures(NamedTuple):
    """As in the table of metrics, which gathers them without keeping the slots."""

    glitches_per_minute: float
    longest_glitch_s: float
    time_in_glitch: float

    @classmethod
    def of(cls, symptoms: np.ndarray, slot_s: float) -> GlitchFigures:
        """From the symptoms (N, T) of slots that follow each other."""
        users, slots = symptoms.shape
        _, starts, stops = runs_of(symptoms)
        lengths = stops - starts
        rate = per_minute(len(lengths) / users, slots, slot_s)
        return cls(rate, seconds(int(lengths.max(initial=0)), slot_s), float(lengths.sum() / symptoms.size))

    def __str__(self) -> str:
        if not self.time_in_glitch:
            return "none"
        rate = f"{self.glitches_per_minute:.3g} a minute for each player"
        return f"{rate}, the longest {self.longest_glitch_s:g} s, {self.time_in_glitch:.1%} of the players' time"
