"""Colours, words and shades that the window and the exported pictures have in common."""

from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgb

from beamroom.model.evaluate import Metrics
from beamroom.model.network import Network
from beamroom.plotting.turns import common_share_in
from beamroom.simulation.frames import Frame

# On white. After Okabe and Ito, for colour-blind readers; numbers tell users apart past these.
USER_COLOURS = ("#2b9be0", "#e69f00", "#009e73", "#9c9200", "#cc79a7", "#d55e00", "#3f4cc4", "#4a5261")
STATION_COLOURS = ("#0b7285", "#c2255c", "#5c940d", "#d9480f", "#1c4fd8", "#8a5a2b", "#9c36b5", "#495057")
HANDOVER_COLOUR = "#946200"
IRS_COLOUR = "#6f4fd1"
OBSTACLE_COLOUR = "#98a2b4"
INK = "#1c2330"
MUTED = "#5c6779"
# Middle tones, which show on a light floor and on a dark one.
MATERIAL_COLOURS = {
    "plasterboard": "#9aa5b8",
    "concrete": "#74777d",
    "brick": "#b9604a",
    "wood": "#b98846",
    "glass": "#45b4dc",
    "ceiling-board": "#b3ae92",
    "marble": "#b99fb2",
    "metal": "#4c8a8c",
    "absorber": "#6f9450",
}
TILE_MODES = ("Viewers", "Bitrate", "Common share")
_MOST_TOLD_APART = 24  # more users are a crowd, in which a tag or a curve for each would hide them all
_FEW_USERS = 8  # up to so many have room for their bitrates over their heads
_FEW_IN_OUTAGE = 4  # and so many for whole words
_PERCENT_STEP = 10  # the top of the common share's scale is a multiple of this
_LEAST_TOP_PERCENT = 30


class Shading(NamedTuple):
    values: np.ndarray  # one for each tile
    top: float  # of the scale, which starts at 0
    unit: str


class Inks(NamedTuple):
    """The colours of a theme or a page, which those of materials are blended with."""

    backdrop: str
    floor: str
    wall: str
    text: str


def blended(colour: str | np.ndarray, towards: str | np.ndarray, fraction: float | np.ndarray) -> np.ndarray:
    """RGB (..., 3) from 0 to 1, so far from one colour to another. Each is a name, or RGB too."""
    start, end = (np.array(to_rgb(each)) if isinstance(each, str) else each for each in (colour, towards))
    return start + fraction * (end - start)


def colour_of_solid(material: str | None, plain: str) -> str:
    return MATERIAL_COLOURS[material] if material else plain


def is_crowd(users: int) -> bool:
    return users > _MOST_TOLD_APART


def user_colour(number: int) -> str:
    return USER_COLOURS[number % len(USER_COLOURS)]


def station_colour(number: int) -> str:
    return STATION_COLOURS[number % len(STATION_COLOURS)]


def user_tag(metrics: Metrics | None, user: int, network: Network | None = None) -> str:
    """The words over a user's head. In a crowd they are short, and a number is never left to read as a count."""
    number = user + 1
    if metrics is None:
        return str(number)
    if network and network.in_handover[user]:
        return f"#{number}: handover to {network.user_station[user] + 1}"
    if not metrics.served[user]:
        return f"User {number} in outage" if (~metrics.served).sum() <= _FEW_IN_OUTAGE else f"#{number} out"
    if len(metrics.served) > _FEW_USERS:
        return str(number)
    mbps = metrics.headset_mbps[user]
    return f"#{number}: {mbps:.0f} Mbps" if mbps >= 10 else f"#{number}: {mbps:.2g} Mbps"


def shading(frame: Frame, mode: str, turn: int | None = None) -> Shading:
    """What the tiles are shaded by in one of `TILE_MODES`. Only the common share differs by turn."""
    viewers = frame.on_grid(frame.requests.sum(0))
    if mode == "Viewers":
        users = len(frame.requests)
        return Shading(viewers, users, "viewers" if users > 1 else "viewer")
    if mode == "Bitrate":
        mean = frame.on_grid(frame.solution.bitrate_mbps.sum(0)) / np.maximum(viewers, 1)
        return Shading(mean, frame.scene.video.bitrates_mbps[-1], "Mbps a tile")
    percent = 100 * frame.on_grid(common_share_in(frame, turn))
    rounded_up = _PERCENT_STEP * np.ceil(percent.max() / _PERCENT_STEP)
    return Shading(percent, max(rounded_up, _LEAST_TOP_PERCENT), "%")
