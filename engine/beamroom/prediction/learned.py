"""The trained predictor, which sends the tiles that are likeliest to be looked at.

For a given mean number of tiles, the least is missed by sending every tile whose expected share of the view is over
one threshold. So a viewer whose head is hard to foresee gets more tiles than one who sits still. The margin sets the
threshold: to that at which a synthetic audience gets as many tiles as `hold` would send it with the same margin.
"""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError
from beamroom.numeric.weight_files import load_arrays
from beamroom.prediction import network
from beamroom.prediction.margin import tiles_within
from beamroom.prediction.predictor import Prediction, Predictor
from beamroom.prediction.simple import turned
from beamroom.scenario import Video
from beamroom.video.sphere import to_degrees, to_vectors
from beamroom.video.synthetic import synthetic_gaze
from beamroom.video.view_area import Spread, tile_middles, view_shares

KIND = "gaze predictor"
SHIPPED_KNOWS = "nasrabadi2019"  # the format of the dataset that the shipped one was trained on
_MAX_BYTES = 10_000_000
# The probability that each quantile stands for: that of the levels which are nearest to it.
_LONGITUDE_CHANCES, _LATITUDE_CHANCES = (
    np.diff((levels[1:] + levels[:-1]) / 2, prepend=0, append=1)
    for levels in (network.LONGITUDE_LEVELS, network.LATITUDE_LEVELS)
)
_MOST_ASINH = 8.0  # far more than any turn, and no overflow
_NEGLIGIBLE_SHARE = 1e-5  # tiles that are less likely go by their distance from the predicted direction
_STILL = 1e-9  # a gaze whose vector varies by less has not moved at all
_REFERENCE_SEED = 360
_REFERENCE_VIEWERS = 32
_REFERENCE_TIMES_S = 7.0 * np.arange(16)


@dataclass(frozen=True, eq=False)
class LikelyViews(Prediction):
    spreads: tuple[Spread, Spread]  # of the longitude and the latitude
    is_still: np.ndarray  # (N,) bool: a fixed gaze, or a trace that has ended, which is sent just its own view
    predictor: Learned
    lookahead_s: float
    _worths: dict[Video, np.ndarray] = field(default_factory=dict, init=False)

    def worths(self, video: Video) -> np.ndarray:
        """(N, I) the higher, the sooner a tile is sent."""
        if video not in self._worths:
            shares = view_shares(self.gaze_deg, video, self.roll_deg, self.spreads)
            nearness = (1 + to_vectors(*self.gaze_deg.T) @ tile_middles(video.tile_rows, video.tile_columns).T) / 2
            self._worths[video] = np.where(shares > _NEGLIGIBLE_SHARE, shares, _NEGLIGIBLE_SHARE * nearness)
        return self._worths[video]

    def tiles(self, video: Video, margin_deg: float) -> np.ndarray:
        worths = self.worths(video)
        least = _least_worth(self.predictor, self.lookahead_s, video, margin_deg)
        tiles = worths >= np.minimum(least, worths.max(1, keepdims=True))  # everyone gets one
        if self.is_still.any():
            tiles[self.is_still] = super().tiles(video, margin_deg)[self.is_still]
        return tiles


class Learned(Predictor):
    times_s = network.TIMES_S

    def __init__(self, weights: network.Weights) -> None:
        self.weights = weights

    def predict(self, past: np.ndarray, lookahead_s: float) -> LikelyViews:
        past_deg = to_degrees(past)
        inputs = network.features(past_deg, np.full((len(past), 1), lookahead_s))
        is_still = np.ptp(past, axis=1).max(1) < _STILL
        unit_deg = np.where(is_still, 0.0, network.usual_turn_deg(lookahead_s))[:, None]
        across, upwards = (
            unit_deg * np.sinh(each.clip(-_MOST_ASINH, _MOST_ASINH))
            for each in network.quantiles(np, self.weights, inputs)
        )
        medians = np.column_stack([each[:, each.shape[1] // 2] for each in (across, upwards)])
        spreads = (
            Spread(across - medians[:, :1], _LONGITUDE_CHANCES),
            Spread(upwards - medians[:, 1:], _LATITUDE_CHANCES),
        )
        return LikelyViews(turned(past_deg[:, -1], medians), spreads, is_still, self, lookahead_s)


@cache
def _reference_past() -> np.ndarray:
    times_s = (_REFERENCE_TIMES_S[:, None] + network.TIMES_S).ravel()
    gaze = synthetic_gaze(_REFERENCE_SEED, list(range(_REFERENCE_VIEWERS)), times_s)
    return gaze.reshape(-1, len(network.TIMES_S), 3)


@lru_cache(maxsize=8)
def _reference_worths(predictor: Learned, lookahead_s: float, video: Video) -> np.ndarray:
    """Those of all the synthetic audience's tiles, from the highest."""
    return np.sort(predictor.predict(_reference_past(), lookahead_s).worths(video), axis=None)[::-1]


@lru_cache(maxsize=64)
def _least_worth(predictor: Learned, lookahead_s: float, video: Video, margin_deg: float) -> float:
    count = np.count_nonzero(tiles_within(to_degrees(_reference_past()[:, -1]), video, margin_deg))
    worths = _reference_worths(predictor, lookahead_s, video)
    return float(worths[count - 1]) if count < len(worths) else -np.inf


@lru_cache(maxsize=8)
def _loaded(path: Path, version: object) -> Learned:
    weights, _ = load_arrays(path, KIND, _MAX_BYTES)
    width = np.size(weights.get("first/bias", ()))
    if {name: array.shape for name, array in weights.items()} != network.shapes(width):
        raise InputError(f"{path}: it is for another network")
    return Learned(weights)


def load_learned(path: Path) -> Learned:
    """A trained file as it is now."""
    status = path.stat() if path.is_file() else None
    return _loaded(path, status and (status.st_ino, status.st_size, status.st_mtime_ns))


@cache
def shipped() -> Learned:
    return load_learned(Path(str(resources.files("beamroom_models") / "predictor.safetensors")))
