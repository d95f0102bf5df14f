"""The head traces that predictors are trained and scored on: all of a dataset's, a video at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.scenario import Audience
from beamroom.video.dataset import Dataset, open_dataset
from beamroom.video.synthetic import synthetic_gaze
from beamroom.video.traces import Recording, Trace

_SYNTHETIC_VIEWERS = 40
_SYNTHETIC_TIMES_S = np.arange(3600) / 60


def synthetic_traces(seed: int, motion: str = "stroll") -> list[Trace]:
    gaze = synthetic_gaze(seed, list(range(_SYNTHETIC_VIEWERS)), _SYNTHETIC_TIMES_S, motion)
    return [Trace(str(viewer), _SYNTHETIC_TIMES_S, direction) for viewer, direction in enumerate(gaze)]


@dataclass(frozen=True)
class Viewers:
    label: str  # with no folder
    videos: tuple[str | Recording, ...]  # those of the dataset are loaded only when they are needed
    dataset: Dataset | None = None
    rolls: bool = True  # whether a view turns with the head, where the traces say how

    @classmethod
    def of(cls, audience: Audience, seed: int = 0) -> Viewers:
        """The video that `audience` names, or else all of its dataset's. Without traces, they are synthetic."""
        if audience.traces is None:
            if audience.video is not None:
                raise InputError(f"video {audience.video} is chosen, but no traces are given to find it in")
            return cls("synthetic audience", (Recording.of("synthetic", "", synthetic_traces(seed, audience.motion)),))
        dataset = open_dataset(audience.traces, audience)
        whole = cls(dataset.format.name, tuple(dataset.videos), dataset, audience.replay_roll)
        if audience.video is None:
            return whole
        video = dataset.find(audience.video)
        return replace(whole, label=f"{whole.label}, video {video}", videos=(video,))

    def recordings(self) -> Iterator[Recording]:
        for done, video in enumerate(self.videos):
            progress.report(progress.Progress(done / len(self.videos), f"Video {done + 1} of {len(self.videos)}"))
            if isinstance(video, Recording):
                yield video
            elif self.dataset:
                yield self.dataset.load(video)


def unbroken(trace: Trace, from_s: np.ndarray, to_s: np.ndarray) -> np.ndarray:
    """Which spans lie within the trace, and meet none of its gaps."""
    starts_s, ends_s = trace.gaps.T
    meets_gap = np.searchsorted(starts_s, to_s) > np.searchsorted(ends_s, from_s, "right")
    return (from_s >= trace.time_s[0]) & (to_s <= trace.time_s[-1]) & ~meets_gap
