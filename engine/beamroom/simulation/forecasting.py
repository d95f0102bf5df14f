"""A slot's tiles, chosen from the gaze that was known `video.lookahead_ms` before it."""

from dataclasses import replace

import numpy as np

from beamroom.prediction.margin import tiles_within
from beamroom.prediction.predictor import LONGEST_PAST_S
from beamroom.prediction.registry import predictor_named
from beamroom.scenario.poses import Forecast, Poses
from beamroom.simulation.scene import AnyScene, Scene
from beamroom.solvers.user import own_code
from beamroom.video.sphere import to_vectors


def _gaze_vectors(scene: Scene, times_s: np.ndarray) -> np.ndarray:
    """(N, times, 3) where the users look at these times of the traces."""
    gaze = scene.viewers_gaze(times_s)
    for n, user in enumerate(scene.scenario.users):
        if user.gaze_deg:
            gaze[n] = to_vectors(*user.gaze_deg)
    return gaze


def forecast_of(scene: Scene, slot: int, gaze_deg: np.ndarray) -> Forecast:
    """The slot's forecast. Its true gaze serves only where there is no lookahead."""
    video = scene.video
    roll_deg = scene.roll_deg(scene.trace_time_s(slot) - video.lookahead_ms / 1e3)
    if not video.lookahead_ms:
        return Forecast(gaze_deg, tiles_within(gaze_deg, video, video.margin_deg, roll_deg))
    predictor = predictor_named(video.predictor)
    lookahead_s = video.lookahead_ms / 1e3
    past = _gaze_vectors(scene, scene.trace_time_s(slot) - lookahead_s + predictor.times_s)
    prediction = replace(predictor.predict(past, lookahead_s), roll_deg=roll_deg)
    return Forecast(prediction.gaze_deg, prediction.tiles(video, video.margin_deg))


def poses_with_forecast(scene: AnyScene, slot: int) -> Poses:
    """The true poses, which the radio sees, and the forecast if the tiles are not just those in view."""
    poses = scene.poses(slot)
    if not (isinstance(scene, Scene) and scene.video.is_forecast):
        return poses
    return replace(poses, forecast=forecast_of(scene, slot, poses.gaze_deg))


def start_predicting(scene: AnyScene) -> None:
    """Begin a job: load the predictor, and the user's own code anew, since what it read may have changed."""
    if scene.video.runs_own_predictor:
        own_code.forget()
    if scene.video.lookahead_ms:
        predictor_named(scene.video.predictor)


def seen_from_s(scene: Scene, slot: int) -> float:
    """The earliest time of the traces on which the slot's tiles can depend."""
    lookahead_s = scene.video.lookahead_ms / 1e3
    return scene.trace_time_s(slot) - (lookahead_s + LONGEST_PAST_S if lookahead_s else 0)
