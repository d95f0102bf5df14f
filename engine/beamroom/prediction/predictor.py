"""What every predictor of gaze does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from beamroom.prediction.margin import tiles_within
from beamroom.scenario import Video

LONGEST_PAST_S = 3.0  # that any predictor is shown


@dataclass(frozen=True, eq=False)
class Prediction:
    """Where N viewers are expected to look."""

    gaze_deg: np.ndarray  # (N, 2) longitude and latitude
    roll_deg: np.ndarray | float = field(default=0.0, kw_only=True)  # the last known, which is not predicted

    def tiles(self, video: Video, margin_deg: float) -> np.ndarray:
        """(N, I) bool: the tiles to send, which are never fewer for a wider margin."""
        return tiles_within(self.gaze_deg, video, margin_deg, self.roll_deg)


class Predictor(ABC):
    times_s: np.ndarray  # (H,) when it wants to know the gaze. They ascend to 0, which is the last known moment.

    @abstractmethod
    def predict(self, past: np.ndarray, lookahead_s: float) -> Prediction:
        """The gaze `lookahead_s` after the last of `past`, which is unit vectors (N, H, 3) at `times_s`."""
