"""Path gain at listed points, and how well it agrees with a site survey."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from beamroom.channels.physical.materials import material_notes
from beamroom.channels.physical.model import path_gain_db
from beamroom.common import progress
from beamroom.common.errors import InputError, counted
from beamroom.common.threads import in_order
from beamroom.common.wording import listed
from beamroom.io.points import Points
from beamroom.scenario import Scenario
from beamroom.scenario.sections import HEADSET_HEIGHT_M
from beamroom.scenario.solids import enclosures, solid_name, solids_of

_POINTS_A_STEP = 32  # few enough for a prompt Cancel among thousands of walls
_MARGIN_DB = 2
_MOST_NAMED = 5  # in a note
_MOST_SOLIDS_NAMED = 4


class Agreement(NamedTuple):
    """Of the differences, which are measured less predicted."""

    points: int
    bias_db: float  # their mean
    spread_db: float | None  # their sample standard deviation, which one point lacks
    rms_db: float

    def __str__(self) -> str:
        spread = "" if self.spread_db is None else f"spread {self.spread_db:.1f} dB, "
        bias = round(self.bias_db, 1) + 0.0  # so never -0.0
        return f"Bias {bias:+.1f} dB, {spread}RMS error {self.rms_db:.1f} dB, at {counted(self.points, 'point')}"


def _finite(values: np.ndarray) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


@dataclass(frozen=True, eq=False)
class Survey:
    """What the room gives at some points, beside what was measured there, if anything was."""

    points: Points
    places_m: np.ndarray  # (N, 3), each with a height
    gain_db: np.ndarray  # (N,): all paths' powers added, from one antenna; -inf where there is none
    is_in_the_open: np.ndarray  # (N,): in the room, and in no solid
    power_dbm: float
    notes: list[str]

    @property
    def predicted(self) -> np.ndarray:
        """In the unit of what was measured."""
        signal = self.points.signal
        return self.gain_db + self.power_dbm if signal and signal.unit == "dBm" else self.gain_db

    @cached_property
    def difference_db(self) -> np.ndarray:
        """Measured less predicted; NaN at a point that is not compared."""
        measured = self.points.signal.values if self.points.signal else math.nan
        return np.where(self.is_in_the_open & np.isfinite(self.gain_db), measured - self.predicted, math.nan)

    @property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Predicted and measured, at the points that are compared."""
        is_compared = np.isfinite(self.difference_db)
        return self.predicted[is_compared], (self.predicted + self.difference_db)[is_compared]

    @property
    def span(self) -> np.ndarray:
        """The ends of a plot's axis that holds all the `pairs`."""
        return np.array([np.min(self.pairs) - _MARGIN_DB, np.max(self.pairs) + _MARGIN_DB])

    @cached_property
    def agreement(self) -> Agreement | None:
        differences = self.difference_db[np.isfinite(self.difference_db)]
        if not len(differences):
            return None
        spread = float(differences.std(ddof=1)) if len(differences) > 1 else None
        return Agreement(len(differences), float(differences.mean()), spread, math.sqrt(np.mean(differences**2)))

    @property
    def method(self) -> str:
        """What was compared with what, in words."""
        signal = self.points.signal
        if signal is None:
            return "Path gain from one antenna, with nobody in the room. No column of measured signal was found."
        power = f"the transmit power ({self.power_dbm:g} dBm) plus " if signal.unit == "dBm" else ""
        return (
            f"{signal.column}, in {signal.unit}, is compared with {power}the path gain from one antenna. "
            "A positive bias means that the measured signal is the stronger."
        )

    @property
    def columns(self) -> dict[str, np.ndarray]:
        columns = dict(zip(("x_m", "y_m", "z_m"), self.places_m.T, strict=True)) | {"gain_db": self.gain_db}
        if signal := self.points.signal:
            if signal.unit == "dBm":
                columns["predicted_dbm"] = self.predicted
            columns |= {f"measured_{signal.unit.lower()}": signal.values, "difference_db": self.difference_db}
        return columns

    def rows(self, decimals: int) -> Iterator[dict[str, float | None]]:
        columns = self.columns
        for row in zip(*(_finite(column.round(decimals) + 0.0) for column in columns.values()), strict=True):
            yield dict(zip(columns, row, strict=True))

    def report(self) -> dict[str, Any]:
        """What `--json` prints."""
        report: dict[str, Any] = {name: _finite(column) for name, column in self.columns.items()}
        if signal := self.points.signal:
            count, *figures = self.agreement or (0, None, None, None)
            report |= {"measured_column": signal.column, "measured_unit": signal.unit, "compared": count}
            report |= dict(zip(Agreement._fields[1:], figures, strict=True))
        return report | {"method": self.method, "notes": self.notes}


def _notes_on(points: Points, chosen: np.ndarray, what: str) -> list[str]:
    """A note that names the chosen points, if there are any."""
    numbers = points.numbers[chosen]
    if not len(numbers):
        return []
    names = [str(number) for number in numbers[:_MOST_NAMED]]
    if len(numbers) > _MOST_NAMED:
        names.append(f"{len(numbers) - _MOST_NAMED:,} more")
    return [f"{what}: {points.noun}{'s' * (len(numbers) > 1)} {listed(names)}."]


def _solid_notes(scenario: Scenario, points: Points, enclosing: np.ndarray) -> list[str]:
    solids = np.unique(enclosing[enclosing >= 0]).tolist()
    names = list(dict.fromkeys(solid_name(solids_of(scenario), solid) for solid in solids))
    if len(names) > _MOST_SOLIDS_NAMED:
        names[_MOST_SOLIDS_NAMED:] = ["others"]
    consequence = ", and so not compared" if points.signal else ""
    return _notes_on(points, enclosing >= 0, f"Inside {listed(names)}{consequence}")


def _gains_db(scenario: Scenario, places: np.ndarray) -> np.ndarray:
    gains = np.empty(len(places))
    firsts = range(0, len(places), _POINTS_A_STEP)
    steps = (places[first : first + _POINTS_A_STEP] for first in firsts)
    path_gain_db(scenario, places[:0])  # compiling and the station's images must not count in the estimate
    started = time.perf_counter()
    with closing(in_order(partial(path_gain_db, scenario), steps)) as outcomes:  # type: ignore[type-var]
        for first, found in zip(firsts, outcomes, strict=True):
            done = first + len(found)
            gains[first:done] = found
            doing = f"{done:,} of {len(places):,} points"
            progress.report(progress.Progress.since(started, done, len(places) - done, done / len(places), doing))
    return gains


def survey(scenario: Scenario, points: Points) -> Survey:
    """Trace the room, with nobody in it, from one antenna of the station to each point."""
    if scenario.radio.model != "physical":
        raise InputError(
            f"the `{scenario.radio.model}` channel model takes no account of the room; "
            "to probe the room, set radio.model=physical"
        )
    geometry = scenario.geometry
    places = points.places_m.copy()
    lacks_height = np.isnan(places[:, 2])
    places[lacks_height, 2] = height_m = min(HEADSET_HEIGHT_M, geometry.height_m)
    is_in_room = geometry.covers(places) & (places[:, 2] >= 0) & (places[:, 2] <= geometry.height_m)
    enclosing = np.full(len(places), -1)
    if scenario.obstacles or scenario.partitions:
        enclosing[is_in_room] = solids_of(scenario).enclosing(places[is_in_room])
    gain_db = np.full(len(places), -math.inf)
    gain_db[is_in_room] = _gains_db(scenario, places[is_in_room])
    is_in_the_open = is_in_room & (enclosing < 0)

    around_station = enclosures(scenario, [scenario.stations[0].position_m])
    notes = [*points.notes, *material_notes(scenario)]
    notes += [f"The base station is inside {solid}." for solid in around_station.values()]
    if len(scenario.stations) > 1:
        notes.append("The gains are from the first station.")
    if lacks_height.all():
        notes.append(f"No z is given, so the points are at a headset's height of {height_m:g} m.")
    else:
        notes += _notes_on(points, lacks_height, f"With no z, and so at a headset's height of {height_m:g} m")
    notes += _notes_on(points, ~is_in_room, f"Outside the {geometry.size_in_words} room, and so with no gain")
    if not is_in_room.any():
        notes.append("No point is in the room. Are they in metres, and from the room's own origin?")
    notes += _solid_notes(scenario, points, enclosing)
    if points.signal:
        is_measured = np.isfinite(points.signal.values)
        notes += _notes_on(points, ~is_measured, "Not measured, and so not compared")
        is_unreached = is_measured & is_in_the_open & np.isinf(gain_db)
        notes += _notes_on(points, is_unreached, "Measured, but reached by no path, and so not compared")
    return Survey(points, places, gain_db, is_in_the_open, scenario.dbm_of(scenario.stations[0]), notes)
