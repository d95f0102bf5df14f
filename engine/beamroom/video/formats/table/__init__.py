"""Anyone's own table or pose log, with its columns found by name."""

from contextlib import nullcontext
from enum import IntEnum, auto

import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.scenario import Audience
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import AmbiguousTraces, Format, TraceFile, UnreadPositions
from beamroom.video.formats.table.clock import Clock
from beamroom.video.formats.table.flattening import flattened, is_json
from beamroom.video.formats.table.header import CLOCKS, POSES, Header, Pose, find_header, names_a_pose
from beamroom.video.formats.table.orientation import Reading, directions_from
from beamroom.video.formats.table.positions import are_positions, handedness_notes, position_columns, positions_from
from beamroom.video.formats.table.titles import NAMED, Column
from beamroom.video.formats.table.viewers import groups, refuse_mixed_viewers
from beamroom.video.text_table import read_rows


class _Sureness(IntEnum):
    """How surely a file is a head trace."""

    NO_POSE = auto()
    BARE_XYZ = auto()  # it may be a position
    POSE = auto()  # with no clock, it may be a calibration
    TIMED_POSE = auto()


def _top(file: TraceFile) -> str:
    """Enough of the file to hold its header. JSON cannot be read in part."""
    head = file.head()
    return flattened(file.text() if is_json(head) else head)


def _recognises(file: TraceFile) -> bool:
    if file.options.columns:
        return bool(find_header(_top(file), file.options.columns).poses)
    return names_a_pose(_top(file))


def _sureness(file: TraceFile) -> _Sureness:
    try:
        if not (file.path.is_file() and _recognises(file)):
            return _Sureness.NO_POSE
        header = find_header(_top(file), file.options.columns)
    except InputError:
        return _Sureness.NO_POSE
    if header.poses == [("x", "y", "z")]:
        return _Sureness.BARE_XYZ
    has_clock = any(role in header for role in CLOCKS)
    return _Sureness.TIMED_POSE if has_clock else _Sureness.POSE


def traces_among(files: list[TraceFile]) -> list[TraceFile]:
    """Those of a folder's tables that are head traces, where others may hold notes or settings."""
    sureness = [_sureness(file) for file in files]
    best = max([_Sureness.BARE_XYZ, *sureness])
    return [file for file, own in zip(files, sureness, strict=True) if own == best]


def _videos(file: TraceFile) -> list[str]:
    header = find_header(_top(file), file.options.columns)
    if "video" not in header:
        return [file.path.stem if "viewer" in header or file.alone else file.folder()]
    numeric = header.column(header.poses[0][0])
    text = flattened(file.text())
    rows = read_rows(text, header.layout, {numeric.position: numeric.title}, [header.column("video").position])
    return list(groups(rows.labels[0], rows.lines, "video"))


def _chosen_poses(header: Header, options: Audience) -> list[Pose]:
    poses = [pose for pose in header.poses if options.orientation in (None, POSES[pose])]
    if not poses:
        raise InputError(f"line {header.line}: it has no {options.orientation}; its columns are {header.listed}")
    return poses


def _roll_columns(header: Header, poses: list[Pose]) -> list[Column]:
    """The roll that belongs with the yaw and the pitch."""
    if ("yaw", "pitch") not in poses or "roll" not in header:
        return []
    rank = header.column("yaw").rank
    return [column for column in header.candidates["roll"] if column.rank == rank or NAMED in (rank, column.rank)][:1]


def _from_own_starts(time_s: np.ndarray, viewers: list[np.ndarray]) -> tuple[str, ...]:
    """Viewers who were recorded one after another on one clock are moved to start together. Returns a note if so."""
    spans = np.array([(np.fmin.reduce(time_s[own]), np.fmax.reduce(time_s[own])) for own in viewers])
    starts, ends = spans.T
    first_to_end = ends.argmin()
    if not starts.max() > ends[first_to_end] > starts[first_to_end]:
        return ()
    for own, (first, _) in zip(viewers, spans, strict=True):
        time_s[own] -= first
    return ("the viewers' times do not overlap, so each counts from their own first sample",)


def _read_table(text: str, file: TraceFile, video: str) -> list[Samples]:
    options = file.options
    header = find_header(text, options.columns)
    clock = Clock(text, header, options)
    poses = {pose: [header.column(role) for role in pose] for pose in _chosen_poses(header, options)}
    rolls = _roll_columns(header, list(poses))
    doubts: tuple[str, ...] = ()
    try:
        places = position_columns(header, list(poses))
    except AmbiguousTraces as doubt:
        places, doubts = [], (UnreadPositions.because(doubt),)
    numeric = {c.position: c.title for columns in (clock.numeric, *poses.values(), rolls, places) for c in columns}
    grouping = [role for role in ("video", "viewer") if role in header]
    written = [column.position for column in (*clock.written, *map(header.column, grouping))]
    rows = read_rows(text, header.layout, numeric, written)

    labels = dict(zip(grouping, rows.labels[len(clock.written) :], strict=True))
    chosen = np.arange(len(rows.lines))
    if "video" in labels:
        chosen = groups(labels["video"], rows.lines, "video").get(video, chosen[:0])
    if not len(chosen):
        raise InputError(f"it has no rows of video {video}")
    viewers = {file.path.stem: chosen}
    if "viewer" in labels:
        named = groups(labels["viewer"][chosen], rows.lines[chosen], "viewer")
        viewers = {name: chosen[own] for name, own in named.items()}
        if len(viewers) == len(chosen) > 2:
            title = header.column("viewer").title
            raise InputError(f"line {header.line}: {title!r} differs on every row; rename it if it is no viewer")

    time_s = clock.seconds(rows, list(viewers.values()))
    notes = _from_own_starts(time_s, list(viewers.values()))
    values = dict(zip(numeric, rows.numbers.T, strict=True))

    def values_of(columns: list[Column]) -> np.ndarray:
        return np.column_stack([values[column.position] for column in columns])

    roll = Reading(("roll",), rolls, values_of(rolls), rows.lines) if rolls else None
    readings = [Reading(pose, columns, values_of(columns), rows.lines, roll) for pose, columns in poses.items()]
    directions = directions_from(readings, options)
    position_m = None
    if places and are_positions(values_of(places)):
        try:
            position_m = positions_from(values_of(places), places, time_s, list(viewers.values()), options)
        except AmbiguousTraces as doubt:
            doubts = (UnreadPositions.because(doubt),)
    if position_m is not None and options.flip_yaw and ("yaw", "pitch") in poses:
        position_m = position_m * (1, -1, 1)  # the flip mends that column alone, so its mirror is undone here
    remarks = directions.notes + doubts + (() if position_m is None else handedness_notes(list(poses), options))
    last = max(viewers, key=lambda name: viewers[name][-1])
    found = []
    for name, own in viewers.items():
        own_notes = notes + rows.notes if name == last else notes
        movement = (None if each is None else each[own] for each in (position_m, directions.roll_deg))
        samples = Samples(name, time_s[own], directions.vectors[own], rows.lines[own], own_notes, remarks, *movement)
        refuse_mixed_viewers(samples)
        found.append(samples)
    return found


def _read(file: TraceFile, video: str) -> list[Samples]:
    text = file.text()
    table = flattened(text)
    with naming("as a table with a header and a line for each sample") if is_json(text) else nullcontext():
        return _read_table(table, file, video)


FORMAT = Format(
    name="table",
    layout=r"\.(csv|tsv|txt|log|json|jsonl|ndjson)",
    recognises=_recognises,
    videos=_videos,
    read=_read,
)
