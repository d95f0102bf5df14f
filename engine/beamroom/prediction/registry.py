"""The predictors, by name."""

from beamroom.common.errors import InputError
from beamroom.common.wording import STORED
from beamroom.prediction.own import own_predictor
from beamroom.prediction.predictor import Predictor
from beamroom.prediction.simple import Hold, Linear
from beamroom.scenario.predictors import HOLD, LINEAR, file_of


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
        return own_predictor(file.path, file.function)
    raise InputError(f"{name}: there is no trained predictor yet")
