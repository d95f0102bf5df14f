"""Which tiles reached each headset in one slot, and that in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError, counted
from beamroom.io.rebuilding import rebuilt
from beamroom.model.evaluate import evaluate
from beamroom.model.streams import TOLERANCE
from beamroom.scenario import Video
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene


class Caption(NamedTuple):
    words: str
    is_trouble: bool


@dataclass(frozen=True, eq=False)
class Reception:
    """The little of a frame that headset views need. A user's tiles are those of their own picture."""

    video: Video
    when: str
    gaze_deg: np.ndarray  # (N, 2) the true one
    roll_deg: np.ndarray  # (N,)
    served: np.ndarray  # (N,) bool
    requested: np.ndarray  # (N, tiles) bool
    arrived_mbps: np.ndarray  # (N, tiles); 0 where a tile is missing

    @property
    def users(self) -> int:
        return len(self.served)

    def check_user(self, user: int) -> None:
        if not isinstance(user, int | np.integer) or user < 0:
            raise InputError(f"the user must be a whole number from 0, not {user!r}")
        if user >= self.users:
            raise InputError(f"there is no User {user + 1}: it has {counted(self.users, 'user')}")

    def caption(self, user: int, shares: np.ndarray) -> Caption:
        """What the user gets, given the share (tiles,) of their view that each tile fills."""
        if not self.served[user]:
            return Caption("In outage", is_trouble=True)
        mbps, requested = self.arrived_mbps[user], self.requested[user]
        missing = {"not sent": shares[~requested].sum(), "lost": shares[requested & (mbps == 0)].sum()}
        troubles = [f"{_percent(share)} {why}" for why, share in missing.items() if share]
        total = f"{mbps.sum():,.0f}" if mbps.sum() >= 10 else f"{mbps.sum():.2g}"
        return Caption(", ".join([f"{total} Mbps", *troubles]), bool(troubles))


class Side(NamedTuple):
    """One of the designs that are drawn side by side. Alone, it has no name."""

    name: str
    reception: Reception

    def title(self, user: int) -> str:
        who = f"User {user + 1} at {self.reception.when}"
        return f"{self.name}: {who}" if self.name else who


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"


def _arrived_mbps(frame: Frame) -> np.ndarray:
    """A file does not say which tiles were lost, so where any were, the evaluator finds them again."""
    planned_mbps = frame.solution.bitrate_mbps * (frame.requests & frame.solution.served[:, None])
    lost = frame.metrics.lost
    if lost is None:
        if (frame.metrics.headset_mbps >= planned_mbps.sum(1) * (1 - TOLERANCE)).all():
            return planned_mbps
        seen, truth = rebuilt(frame)
        lost = evaluate(seen, frame.solution, truth).lost
    return np.where(lost, 0, planned_mbps)  # type: ignore[arg-type]


def reception_of(frame: Frame) -> Reception:
    scene = frame.scene
    return Reception(
        video=scene.video,
        when=f"{scene.time_s(frame.slot):g} s" if isinstance(scene, Scene) else f"slot {frame.slot}, gaze guessed",
        gaze_deg=frame.poses.gaze_deg,
        roll_deg=frame.poses.roll_deg,
        served=frame.metrics.served,
        requested=frame.on_grid(frame.requests) > 0,
        arrived_mbps=frame.on_grid(_arrived_mbps(frame)),
    )
