"""Tables of points in a room, which may have the signal that a site survey measured at each."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from beamroom.common.errors import InputError, naming
from beamroom.common.files import read_text
from beamroom.video.text_table import Layout, find_data, find_line, read_rows

MAX_POINTS = 200_000
MAX_BYTES = 50_000_000

SignalUnit = Literal["dBm", "dB"]  # of received power, and of path gain

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
_METRES |= dict.fromkeys(("metre", "metres", "meter", "meters"), 1.0) | {"feet": _METRES["ft"]}
_AXIS = re.compile(
    r"(?:pos|position|point|rx|coord|location)?(?P<axis>x|y|z|height)(?:pos|position|coord|coordinate)?"
    rf"(?P<unit>{'|'.join(_METRES)})?"
)
_POWER = re.compile(r"rssi|rsrp|^rss|signal|received|rxpower|rxlevel|dbm$")
_MEASURED = re.compile(rf"measure|survey|pathloss|{_POWER.pattern}")
_SOMETHING_ELSE = re.compile(r"noise|snr|^tx|transmit|eirp|predict|quality|percent|date|time|by$|or$|id$|name$")
_NO_SIGNAL = re.compile(r"(?i)[-−]inf(inity)?\b")
_UNIT_IN_A_CELL = re.compile(r"(?i)(?<=\d) ?dBm?\b")


@dataclass(frozen=True, eq=False)
class Signal:
    """What a survey measured."""

    column: str
    unit: SignalUnit
    values: np.ndarray  # (N,); NaN where nothing was measured


@dataclass(frozen=True, eq=False)
class Points:
    places_m: np.ndarray  # (N, 3); z is NaN where it is not given
    signal: Signal | None = None
    lines: np.ndarray | None = None  # (N,), of a file
    other_columns: tuple[str, ...] = ()  # the titles that are no coordinate's
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.places_m) > MAX_POINTS:
            raise InputError(f"there are {len(self.places_m):,} points, and the limit is {MAX_POINTS:,}")
        is_placed = np.isfinite(self.places_m[:, :2]).all(1) & ~np.isinf(self.places_m[:, 2])
        if not is_placed.all():
            raise InputError(f"{self.noun} {self.numbers[is_placed.argmin()]}: a point needs numbers for x and y")

    @property
    def noun(self) -> str:
        return "point" if self.lines is None else "line"

    @property
    def numbers(self) -> np.ndarray:
        """What a message calls each point, after the `noun`."""
        return np.arange(1, len(self.places_m) + 1) if self.lines is None else self.lines


def _plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.replace("%", "percent")).lower()


def _axes(titles: list[str]) -> dict[str, list[tuple[int, float]]]:
    """For x, y and z, the columns that are named so, each with the metres in its unit. A `height` stands in for z."""
    found: dict[str, list[tuple[int, float]]] = {}
    for column, title in enumerate(titles):
        if match := _AXIS.fullmatch(_plain(title)):
            found.setdefault(match["axis"], []).append((column, _METRES[match["unit"] or "m"]))
    if heights := found.pop("height", None):
        found.setdefault("z", heights)
    return dict(sorted(found.items()))


def _layout(text: str) -> Layout:
    if layout := find_line(text, lambda titles: {"x", "y"} <= _axes(titles).keys(), header=True):
        return layout
    bare = find_data(text)
    if bare and len(bare.cells) <= 3 and not "".join(text.split("\n", bare.first_line)[:-1]).strip():
        return Layout(bare.separator, bare.first_line, ["x_m", "y_m", "z_m"][: len(bare.cells)])
    raise InputError("expected a header with the columns x_m, y_m and z_m" if text.strip() else "it is empty")


def _signal_columns(titles: list[str], wanted: str | None) -> list[int]:
    """The columns that may be the measured one, with those first whose titles say so."""
    names = [_plain(title) for title in titles]
    if wanted is None:
        likely = [n for n, name in enumerate(names) if _MEASURED.search(name) and not _SOMETHING_ELSE.search(name)]
        return sorted(likely, key=lambda n: ("db" not in names[n], "measured" not in names[n]))
    if wanted in titles:
        return [titles.index(wanted)]
    if _plain(wanted) not in names:
        raise InputError(f"it has no column {wanted!r}; it has {', '.join(filter(None, titles))}")
    return [names.index(_plain(wanted))]


def _unit_of(title: str) -> SignalUnit:
    name = _plain(title)
    if "dbm" in name or "rssi" in name:
        return "dBm"
    if re.search(r"db$|gain|loss", name):
        return "dB"
    if _POWER.search(name):
        return "dBm"
    raise InputError(
        f"the title {title!r} does not say whether it is received power or path gain; "
        "end it in dBm or dB, or give the unit (--measured-unit)"
    )


def _signal(title: str, values: np.ndarray, unit: SignalUnit | None) -> tuple[Signal, list[str]]:
    if unit not in (None, "dBm", "dB"):
        raise InputError(f"measured_unit: {unit!r} is not one of dBm, dB")
    unit = unit or _unit_of(title)
    if not (values > 0).sum() > (values <= 0).sum():
        return Signal(title, unit, values), []
    if unit == "dB":  # no room amplifies
        return Signal(title, unit, -values), [f"{title} is positive, so it is taken as a path loss."]
    return Signal(title, unit, values), [f"{title} is mostly above 0, which is rare in dBm. Is it a percentage?"]


def _with_heights(places: np.ndarray) -> np.ndarray:
    return np.pad(places, ((0, 0), (0, 3 - places.shape[1])), constant_values=math.nan)


def read_points(path: Path, measured: str | None = None, unit: SignalUnit | None = None) -> Points:
    """Read x, y, z and the `measured` column, or else one that is named like a signal. The rest is ignored."""
    with naming(path):
        text = read_text(path, MAX_BYTES)
        layout = _layout(text)
        titles = layout.cells
        axes = _axes(titles)
        for axis, columns in axes.items():
            if len(columns) > 1:
                raise InputError(f"both {titles[columns[0][0]]} and {titles[columns[1][0]]} give {axis}; keep one")
        coordinates = dict(columns[0] for columns in axes.values())
        signals = _signal_columns(titles, measured)
        if signals and signals[0] in coordinates:
            raise InputError(f"{measured} is a coordinate, and not a measured signal")
        if signals:
            text = _UNIT_IN_A_CELL.sub("", _NO_SIGNAL.sub("nan", text))
        rows = read_rows(text, layout, {column: titles[column] for column in (*coordinates, *signals[:1])})
        notes = [f"{note.capitalize()}." for note in rows.notes]
        signal = None
        if signals:
            signal, doubts = _signal(titles[signals[0]], rows.numbers[:, -1], unit)
            notes += doubts
        if len(signals) > 1:
            notes.append(f"{titles[signals[0]]} is taken as the measured column, and not {titles[signals[1]]}.")
        places = _with_heights(rows.numbers[:, : len(coordinates)] * list(coordinates.values()))
        others = tuple(title for column, title in enumerate(titles) if title and column not in coordinates)
        return Points(places, signal, rows.lines, others, tuple(notes))


def points_of(places_m: ArrayLike, measured: ArrayLike | None = None, unit: SignalUnit | None = None) -> Points:
    """Points (N, 3) or (N, 2), or just one. What is `measured` at them is in dBm, unless `unit` says otherwise."""
    try:
        places = np.array(places_m, float, ndmin=2)
        values = None if measured is None else np.array(measured, float, ndmin=1)
    except TypeError, ValueError:
        raise InputError("points and measured should be arrays of numbers, unless points is a file") from None
    if places.ndim != 2 or places.shape[1] not in (2, 3) or not len(places):
        raise InputError(f"points: the shape should be (N, 3) or (N, 2), not {places.shape}")
    if values is None:
        return Points(_with_heights(places))
    if values.shape != places.shape[:1]:
        raise InputError(f"measured: the shape should be ({len(places)},), not {values.shape}")
    signal, notes = _signal("measured", np.where(np.isfinite(values), values, math.nan), unit or "dBm")
    return Points(_with_heights(places), signal, notes=tuple(notes))
