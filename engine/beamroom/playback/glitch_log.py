"""What each user noticed in the slots that have been solved, of one scene with one set of settings."""

from copy import copy

import numpy as np

from beamroom.model.glitches import Glitch, GlitchFigures, Symptom, is_under, runs_of
from beamroom.model.metrics.gathering import MeanOverUsers
from beamroom.model.metrics.percentiles import FIFTH, Quantile
from beamroom.simulation.frames import Frame
from beamroom.simulation.viewing import frame_symptoms


class GlitchLog:
    """Slots come in any order. An edit calls for a new log, so that nothing in one is ever stale."""

    def __init__(self, users: int) -> None:
        self.symptoms = np.zeros((users, 0), np.uint8)  # (N, T); none where a slot has not been seen
        self.seen = np.zeros(0, bool)
        self.count = 0  # of the slots seen
        self.mean_mbps = MeanOverUsers()  # of the headsets, as is the next
        self.fifth_mbps = Quantile(FIFTH)

    def extend(self, slots: int) -> None:
        """Make room for at least this many slots."""
        if (more := slots - len(self.seen)) > 0:
            self.symptoms = np.pad(self.symptoms, ((0, 0), (0, more)))
            self.seen = np.pad(self.seen, (0, more))

    def record(self, frame: Frame) -> None:
        if not self.seen[frame.slot]:
            self.symptoms[:, frame.slot] = frame_symptoms(frame)
            self.seen[frame.slot] = True
            self.count += 1
            self.mean_mbps.add(frame.metrics.headset_mbps)
            self.fifth_mbps.add(frame.metrics.headset_mbps)

    def with_target(self, target_mbps: float | None, headset_mbps: np.ndarray) -> GlitchLog:
        """The same slots against another target, from their bitrates (T, N). This log is then finished with."""
        log = copy(self)
        is_graver = self.symptoms > Symptom.UNDER_TARGET
        log.symptoms = self.symptoms * is_graver + (is_under(headset_mbps.T, target_mbps) & self.seen & ~is_graver)
        return log

    @property
    def stretch(self) -> range:
        """The longest run of slots that are all seen. Across a gap, glitches can be neither counted nor timed."""
        _, starts, stops = runs_of(self.seen[None])
        if not len(starts):
            return range(0)
        longest = (stops - starts).argmax()
        return range(starts[longest], stops[longest])

    def figures(self, slots: range, slot_s: float, users: slice = slice(None)) -> GlitchFigures:
        return GlitchFigures.of(self.symptoms[users, slots.start : slots.stop], slot_s)

    def glitch_near(self, user: int, slot: int, reach: float = 0) -> Glitch | None:
        """The user's glitch at a slot, or else the nearest within so many slots."""
        _, starts, stops = runs_of(self.symptoms[[user]])
        distance = np.maximum(starts - slot, slot - (stops - 1))
        if not (distance <= reach).any():
            return None
        nearest = distance.argmin()
        return Glitch(user, range(starts[nearest], stops[nearest]))

    def glitch_after(self, user: int, slot: int, direction: int) -> Glitch | None:
        """The next glitch by its middle and its user, or with a direction of -1 the one before. It wraps round."""
        users, starts, stops = runs_of(self.symptoms)
        if not len(users):
            return None
        steps = ((starts + stops - 1) // 2 - slot) * len(self.symptoms) + users - user
        chosen = ((direction * steps - 1) % self.symptoms.size).argmin()
        return Glitch(int(users[chosen]), range(starts[chosen], stops[chosen]))
