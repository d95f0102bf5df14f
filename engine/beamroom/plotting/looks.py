"""Colours, sizes and shades that the window and the exported pictures have in common."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps

from beamroom.channels.links import Links
from beamroom.model.evaluate import Metrics
from beamroom.scenario import Panel, Scenario
from beamroom.simulation.frames import Frame

# On white. After Okabe and Ito, for colour-blind readers; numbers tell users apart past these.
USER_COLOURS = ("#2b9be0", "#e69f00", "#009e73", "#9c9200", "#cc79a7", "#d55e00", "#3f4cc4", "#4a5261")
IRS_COLOUR = "#6f4fd1"
OBSTACLE_COLOUR = "#98a2b4"
INK = "#1c2330"
MUTED = "#5c6779"
BLOCKED_DB = 6.0  # a link that loses this much is drawn broken
TILE_MODES = ("Viewers", "Bitrate", "Common share")
CURVE_TITLES = {  # the first is twice as tall, and the others fill two rows of three beside it
    "headset_mbps": "Headset bitrate (Mbps)",
    "private_sinr_db": "Private SINR (dB)",
    "bitrate_mbps": "One tile (Mbps)",
    "common_rate": "Common rate (bit/s/Hz)",
    "common_sinr_db": "Common SINR (dB)",
    "common_mbps": "Its common part (Mbps)",
    "utility": "Utility",
}
_FEW_USERS, _FEW_IN_OUTAGE = 8, 4  # up to so many have room for words over their heads
_STRENGTH_RANGE_DB = 35.0
_PHASE_CELLS = 16  # at most, along each side of a panel's picture
_PHASE_COLOURS = colormaps["twilight"](np.arange(64) / 64, bytes=True)


class Shading(NamedTuple):
    values: np.ndarray
    top: float
    unit: str


class Link(NamedTuple):
    start: np.ndarray
    end: np.ndarray
    width: float  # in pixels
    blocked: bool
    user: int | None  # None for the hop to a panel
    by_irs: bool

    def fade(self, selected_user: int | None) -> float:
        others = selected_user is not None and self.user not in (None, selected_user)
        return 0.45 * others + 0.1 * (self.by_irs and self.user is not None)


def user_colour(number: int) -> str:
    return USER_COLOURS[number % len(USER_COLOURS)]


def user_tag(metrics: Metrics | None, user: int) -> str:
    """The words over a user's head. In a crowd they are short, and a number is never left to read as a count."""
    number = user + 1
    if metrics is None:
        return str(number)
    if not metrics.served[user]:
        return f"User {number} in outage" if (~metrics.served).sum() <= _FEW_IN_OUTAGE else f"#{number} out"
    if len(metrics.served) > _FEW_USERS:
        return str(number)
    mbps = metrics.headset_mbps[user]
    return f"#{number}: {mbps:.0f} Mbps" if mbps >= 10 else f"#{number}: {mbps:.2g} Mbps"


def drawn_size_m(scenario: Scenario, panel: Panel) -> tuple[float, float]:
    """A 60 GHz panel is centimetres wide, so it is drawn enlarged."""
    width, height = scenario.panel_size_m(panel)
    factor = max(min(0.125 * max(scenario.room.size_m), 0.4 * scenario.room.size_m[2]) / max(width, height), 1)
    return max(width * factor, 0.1), max(height * factor, 0.1)


def grid_spacing_m(scenario: Scenario) -> float:
    return next((step for step in (1.0, 2.0, 5.0, 10.0, 20.0) if max(scenario.room.size_m[:2]) <= 25 * step), 50.0)


def phase_colours(panel: Panel, phases: np.ndarray) -> np.ndarray:
    """(rows, columns, 4). A large panel shows its middle elements: a sample of them all would alias into noise."""
    top, left = (max(side - _PHASE_CELLS, 0) // 2 for side in (panel.rows, panel.columns))
    shown = phases.reshape(panel.rows, panel.columns)[top : top + _PHASE_CELLS, left : left + _PHASE_CELLS]
    return _PHASE_COLOURS[(shown / (2 * np.pi) * 64).astype(int) % 64]


def true_size(scenario: Scenario, panel: Panel) -> str:
    width, height = scenario.panel_size_m(panel)
    factor, unit = (100, "cm") if max(width, height) < 1 else (1, "m")
    return f"{width * factor:.3g} × {height * factor:.3g} {unit}"


def shading(frame: Frame, mode: str) -> Shading:
    viewers = frame.on_grid(frame.requests.sum(0))
    if mode == "Viewers":
        return Shading(viewers, len(frame.requests), "viewer" + "s" * (len(frame.requests) > 1))
    if mode == "Bitrate":
        mean = frame.on_grid(frame.solution.bitrate_mbps.sum(0)) / np.maximum(viewers, 1)
        return Shading(mean, frame.scene.video.bitrates_mbps[-1], "Mbps a tile")
    share = 100 * frame.on_grid(frame.solution.common_share)
    return Shading(share, max(10 * np.ceil(share.max() / 10), 30), "%")


def drawn_links(scenario: Scenario, heads: np.ndarray, links: Links) -> list[Link]:
    station = np.array(scenario.base_station.position_m)
    panels = [np.array(p.position_m) for p in scenario.irs]
    strongest = max(links.direct_db.max(), links.irs_db.max(), -300)
    found = []

    def width(gain_db: float) -> float:
        return 1 + 2.6 * max(1 + (gain_db - strongest) / _STRENGTH_RANGE_DB, 0)

    for n, head in enumerate(heads):
        found.append(
            Link(station, head, width(links.direct_db[n]), links.shadow_db[n] + links.head_db[n] > BLOCKED_DB, n, False)
        )
        if np.isfinite(links.irs_db[n]):
            p = int(links.panel_db[n].argmax())
            found.append(
                Link(panels[p], head, width(links.panel_db[n, p]), links.panel_blocked_db[n, p] > BLOCKED_DB, n, True)
            )
    fed = [p for p in range(len(panels)) if np.isfinite(links.panel_db[:, p]).any()]
    return found + [Link(station, panels[p], 3.6, links.feed_blocked_db[p] > BLOCKED_DB, None, True) for p in fed]
