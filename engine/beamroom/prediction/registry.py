"""The predictors, by name."""

from beamroom.common.errors import InputError
from beamroom.prediction.own import Own
from beamroom.prediction.predictor import Predictor
from beamroom.prediction.simple import Hold, Linear
from beamroom.scenario.predictors import HOLD, LINEAR, STORED, file_of
from beamroom.solvers.user.own_code import function_in


def predictor_named(name: str) -> Predictor:
    """The predictor, with any file of the user's as it is now."""
    if name == HOLD:
        return Hold()
    if name == LINEAR:
        return Linear()
    if name.endswith(STORED):
        raise InputError(f"{name}: a result's own predictor is never run by itself; set video.predictor to go on")
    file = file_of(name)
    if file and file.function:
        return Own(function_in(file.path, file.function), name, file.path)
    raise InputError(f"{name}: there is no trained predictor yet")
