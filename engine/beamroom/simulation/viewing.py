"""How a frame is watched, and what each player notices in it."""

import numpy as np

from beamroom.model.glitches import Viewing, symptoms_of
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene


def viewing_of(frame: Frame) -> Viewing:
    if not isinstance(frame.scene, Scene):
        return Viewing(frame.slot)
    video = frame.scene.video
    return Viewing(frame.slot, video.slot_s, video.headset_target_mbps, frame.missed_view)


def frame_symptoms(frame: Frame) -> np.ndarray:
    """(N,) each user's `Symptom`."""
    metrics = frame.metrics
    planned_mbps = frame.solution.bitrate_mbps
    return symptoms_of(frame.requests, planned_mbps, metrics.served, metrics.headset_mbps, viewing_of(frame))
