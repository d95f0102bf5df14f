"""Where everyone is, and where they look, at one moment."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Forecast:
    """Where the users were expected to look, when their tiles were chosen."""

    gaze_deg: np.ndarray  # (N, 2)
    tiles: np.ndarray  # (N, I) bool, each within the user's own picture


@dataclass(frozen=True, eq=False)
class Poses:
    head_m: np.ndarray  # (N, 3); NaN where stored channels do not say
    gaze_deg: np.ndarray  # (N, 2) longitude and latitude in the video
    bystanders_m: np.ndarray | None = None  # (M, 3) the headsets of other stations' users, who only cast shadows
    forecast: Forecast | None = None  # without one, the tiles in view are sent
