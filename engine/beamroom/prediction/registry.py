"""The predictors, by name."""

from collections.abc import Callable

from beamroom.common.errors import InputError
from beamroom.common.wording import STORED
from beamroom.prediction.learned import load_learned, shipped
from beamroom.prediction.own import own_predictor
from beamroom.prediction.predictor import Predictor
from beamroom.prediction.simple import Hold, Linear
from beamroom.scenario.predictors import HOLD, LEARNED, LINEAR, file_of

_BUILT_IN: dict[str, Callable[[], Predictor]] = {HOLD: Hold, LINEAR: Linear, LEARNED: shipped}


def predictor_named(name: str) -> Predictor:
    """The predictor of a checked name, with any file of the user's as it is now."""
    if name.endswith(STORED):
        own = name.removesuffix(STORED)
        raise InputError(f"A result never runs its own predictor, {own}, by itself. Set video.predictor to go on.")
    file = file_of(name)
    if file is None:
        return _BUILT_IN[name]()
    return own_predictor(file.path, file.function) if file.function else load_learned(file.path)
