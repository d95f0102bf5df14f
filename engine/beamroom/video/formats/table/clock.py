"""A table's times in seconds, from a clock, dates, steps or frames."""

import re

import numpy as np

from beamroom.common.errors import InputError
from beamroom.scenario import Audience
from beamroom.video.formats.format import AmbiguousTraces
from beamroom.video.formats.table.header import CLOCKS, Header
from beamroom.video.formats.table.titles import NAMED, Column, roles_of
from beamroom.video.text_table import Rows, first_rows

_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_UNIX_TIMES_S = (1e9, 2.5e9)  # the years 2001 to 2049
_SERIAL_DAYS = (36_000, 55_000)  # those years in a spreadsheet
_STEPS_S = (4e-4, 4)  # between the samples of any tracker
_DAY_S = 86_400
_HOUR_S = 3600
_ISO_DATE = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[-+]\d\d:?\d\d)?"
_TIME_OF_DAY = (
    r"^(?P<date>[^:]+[ T_])?(?:(?P<hour>\d\d?):)?(?P<minute>\d\d?):(?P<second>\d\d)(?:[.,:](?P<fraction>\d+))?"
    r"\s*(?P<half>[AP]M)?$"
)


class Clock:
    """The columns that tell the time. Read `numeric` as numbers and `written` as text, and pass both to `seconds`."""

    def __init__(self, text: str, header: Header, options: Audience) -> None:
        self.options = options
        self.numeric: list[Column] = []
        self.written: list[Column] = []
        roles = [role for role in CLOCKS if role in header]
        if options.frame_rate and "time" not in header:
            roles = [role for role in roles if role == "frame"]
        named = [role for role in roles if header.candidates[role][0].rank == NAMED]
        self.role = next(iter(named or roles), "row")
        if self.role in ("frame", "row") and options.frame_rate is None:
            if self.role == "frame":
                lack = f"{header.column('frame').title!r} counts frames"
            else:
                lack = f"none of its columns ({header.listed}) is known as a time, and has not been named as one"
            question = f"line {header.line}: {lack}, so it needs a frame rate"
            raise AmbiguousTraces("frame_rate", question, example="90")
        if self.role == "row":
            return
        if self.role == "time" and (pair := _seconds_and_nanoseconds(header.candidates["time"])):
            self.numeric = pair
            return
        column = header.column(self.role)
        cells = [row[column.position] for row in first_rows(text, header.layout) if column.position < len(row)]
        if self.role == "time" and any(re.search(r"\d:\d\d", cell) for cell in cells):
            self.written = [column]
        else:
            self.numeric = [column]

    def seconds(self, rows: Rows, viewers: list[np.ndarray]) -> np.ndarray:
        """The time of each row. The clock's columns come first in `rows`."""
        if self.written:
            return _from_writing(rows.labels[0], rows.lines, viewers, self.written[0])
        values = rows.numbers[:, 0]
        if self.role in ("frame", "row"):
            frames = np.zeros(len(values))
            for own in viewers:
                frames[own] = np.arange(len(own)) if self.role == "row" else values[own] - np.fmin.reduce(values[own])
            return frames / (self.options.frame_rate or 1)
        if len(self.numeric) == 2:
            return values + rows.numbers[:, 1] / _PER_SECOND["ns"]
        column = self.numeric[0]
        if self.role == "dt" or "dt" in roles_of(column.title):
            values = _added_up(values, viewers)
        longest = np.unique(values[max(viewers, key=len)])
        longest = longest[np.isfinite(longest)]
        per_second = _per_second(longest, column, self.options)
        if len(longest) > 2 and (step_s := np.quantile(np.diff(longest), 0.75) / per_second) < _STEPS_S[0]:
            raise InputError(
                f"line {rows.lines[0]}: {column.title!r} goes up in steps of {step_s:.2g} s, which is faster than any "
                "tracker; check its unit, and save it without separators between thousands"
            )
        return values / per_second


def _seconds_and_nanoseconds(candidates: list[Column]) -> list[Column] | None:
    """Find a stamp that is kept in two columns, as ROS does."""
    best = [column for column in candidates if column.rank == candidates[0].rank]
    whole = [column for column in best if column.unit == "s"]
    part = [column for column in best if re.search(r"(?i)n(ano)?secs?$", column.title)]
    return whole + part if len(whole) == len(part) == 1 else None


def _added_up(steps: np.ndarray, viewers: list[np.ndarray]) -> np.ndarray:
    """Times from steps, each of which leads up to its row. Some loggers give that name to the time since the start."""
    times = steps.copy()
    for own in viewers:
        changes = np.diff(steps[own])
        is_running_total = len(own) > 2 and (changes >= 0).all() and (changes > 0).mean() > 0.5
        if not is_running_total:
            times[own] = np.nancumsum(steps[own]) - np.nan_to_num(steps[own[0]])
    return times


def _per_second(times: np.ndarray, column: Column, options: Audience) -> float:
    """How many of the column's units make a second. `times` are one viewer's, sorted and distinct."""
    if column.unit in _PER_SECOND:
        return _PER_SECOND[column.unit]
    if options.time_unit:
        return _PER_SECOND[options.time_unit]
    if len(times) < 2:
        return 1.0
    step = np.median(np.diff(times))
    if _SERIAL_DAYS[0] < times[0] < _SERIAL_DAYS[1] and step * _DAY_S < _STEPS_S[1]:
        return 1 / _DAY_S
    for per_second in _PER_SECOND.values():
        is_unix_time = _UNIX_TIMES_S[0] < np.median(times) / per_second < _UNIX_TIMES_S[1]
        # A device's own clock may pass through those values in a finer unit, and its steps then give it away.
        if is_unix_time and _STEPS_S[0] < step / per_second < _STEPS_S[1]:
            return per_second
    if step >= _STEPS_S[1] and (len(times) > 10 or np.ptp(times) >= 100):
        question = f"{column.title!r} goes up in steps of {step:g}, so it may not be in seconds"
        raise AmbiguousTraces("time_unit", question, list(_PER_SECOND))
    return 1.0


def _from_writing(cells: np.ndarray, lines: np.ndarray, viewers: list[np.ndarray], column: Column) -> np.ndarray:
    """Seconds from dates or times of day. Only an ISO date is read, so day and month cannot be mixed up."""
    import pandas as pd

    written = pd.Series(cells, dtype=object)
    missing = (written == "").to_numpy()
    if written[~missing].str.fullmatch(_ISO_DATE).all():
        moments = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
        time_s = (moments - moments.min()).dt.total_seconds().to_numpy(float, copy=True)
        is_wall_clock = True
        period_s = None
    else:
        parts = written.str.upper().str.extract(_TIME_OF_DAY)
        hour, minute, second = (parts[name].to_numpy(float) for name in ("hour", "minute", "second"))
        period_s = _HOUR_S if np.isnan(hour).all() else _DAY_S  # a spreadsheet shows only minutes and seconds
        hour = np.where(parts["half"].notna(), hour % 12 + 12 * (parts["half"] == "PM"), np.nan_to_num(hour))
        fraction = ("0." + parts["fraction"].fillna("0")).to_numpy(float)
        time_s = _HOUR_S * hour + 60 * minute + second + fraction
        is_wall_clock = bool(np.fmin.reduce(time_s) >= _HOUR_S or parts["date"].notna().any())
    if (bad := np.isnan(time_s) & ~missing).any():
        example = "such as 2026-03-02 10:15:00.500"
        raise InputError(f"line {lines[bad][0]}: {column.title} should be a time {example}, not {cells[bad][0]!r:.40}")
    for own in viewers:
        own = own[~missing[own]]
        if period_s:
            time_s[own] = np.unwrap(time_s[own], period=period_s)
        if is_wall_clock and len(own):
            time_s[own] -= time_s[own].min()
    return time_s
