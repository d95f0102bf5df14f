"""A slot's tiles, chosen from the gaze that was known `video.lookahead_ms` before it."""

from dataclasses import replace

import numpy as np

from beamroom.numeric.warm_up import warm_up
from beamroom.prediction.predictor import LONGEST_PAST_S, Prediction
from beamroom.prediction.registry import predictor_named
from beamroom.scenario.poses import Forecast, Poses
from beamroom.simulation.scene import AnyScene, Scene
from beamroom.solvers.user import own_code
from beamroom.video.sphere import to_vectors
from beamroom.video.view_area import VIEW_SHARES, missed_share


def _gaze_vectors(scene: Scene, times_s: np.ndarray) -> np.ndarray:
    """(N, times, 3) where the users look at these times of the traces."""
    gaze = scene.viewers_gaze(times_s)
    for n, user in enumerate(scene.scenario.users):
        if user.gaze_deg:
            gaze[n] = to_vectors(*user.gaze_deg)
    return gaze


def _prediction(scene: Scene, slot: int, poses: Poses) -> Prediction:
    """The true poses serve only where there is no lookahead."""
    lookahead_s = scene.video.lookahead_ms / 1e3
    if not lookahead_s:
        return Prediction(poses.gaze_deg, roll_deg=poses.roll_deg)
    predictor = predictor_named(scene.video.predictor)
    known_s = scene.trace_time_s(slot) - lookahead_s
    prediction = predictor.predict(_gaze_vectors(scene, known_s + predictor.times_s), lookahead_s)
    return replace(prediction, roll_deg=scene.roll_deg(known_s))


def forecast_of(scene: Scene, slot: int, poses: Poses) -> Forecast:
    warm_up(VIEW_SHARES)
    video = scene.video
    prediction = _prediction(scene, slot, poses)
    tiles = prediction.tiles(video, video.margin_deg)
    return Forecast(prediction.gaze_deg, tiles, missed_share(poses.gaze_deg, tiles, video, poses.roll_deg))


def poses_with_forecast(scene: AnyScene, slot: int) -> Poses:
    """The true poses, which the radio sees, and the forecast if the tiles are not just those in view."""
    poses = scene.poses(slot)
    if not (isinstance(scene, Scene) and scene.video.is_forecast):
        return poses
    return replace(poses, forecast=forecast_of(scene, slot, poses))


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
