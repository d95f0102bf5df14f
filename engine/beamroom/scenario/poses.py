"""Where everyone is, and where they look, at one moment."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Forecast:
    """Where the users were expected to look, when their tiles were chosen."""

    gaze_deg: np.ndarray  # (N, 2)
    tiles: np.ndarray  # (N, I) bool, each within the user's own picture
    missed_view: np.ndarray  # (N,) the share of the true view that lies outside them


@dataclass(frozen=True, eq=False)
class Poses:
    head_m: np.ndarray  # (N, 3); NaN where stored channels do not say
    gaze_deg: np.ndarray  # (N, 2) longitude and latitude in the video
    bystanders_m: np.ndarray | None = None  # (M, 3) the headsets of other stations' users, who only cast shadows
    forecast: Forecast | None = None  # without one, the tiles in view are sent
    # (N,) about the gaze, and positive towards the right shoulder. Left out, every head is upright.
    roll_deg: np.ndarray = field(default_factory=lambda: np.zeros(0))
    # (N,) how far each user's longitude 0 is turned from the audience's heading, anticlockwise from above.
    turn_deg: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        for name in ("roll_deg", "turn_deg"):
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.zeros(len(self.gaze_deg)))

    @property
    def facing_deg(self) -> np.ndarray:
        """(N, 2) the gaze as the room sees it: the longitudes count from the audience's heading."""
        return self.gaze_deg - np.outer(self.turn_deg, (1, 0))
