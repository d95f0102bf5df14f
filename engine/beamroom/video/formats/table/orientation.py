"""Where heads point, from a table's angles, quaternions or vectors."""

from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError, counted
from beamroom.scenario import Audience
from beamroom.video.axes import AXES, Axes
from beamroom.video.formats.format import AmbiguousTraces
from beamroom.video.formats.table.header import POSES, Pose
from beamroom.video.formats.table.titles import Column, as_pair
from beamroom.video.sphere import angle_between_deg, rotated, to_vectors, wrapped_deg

# Under the others, a pitch that grows downwards could pass for agreeing with its quaternion.
_USUAL_AXES = ("unity", "opengl", "z-up")
_LENGTH_ERROR = 0.1  # that of a unit quaternion written with one decimal
_MEDIAN_LENGTH_ERROR = 0.05
_STRAY_SHARE = 0.1  # of the samples, which may be wrong without the column being something else
_AGREE_DEG = 3.0
_STEEP_DEG = 60.0  # nobody looks this far up all the time
_LARGEST_RADIANS = 6.3


class Reading(NamedTuple):
    """One orientation as the table has it."""

    pose: Pose
    columns: list[Column]
    values: np.ndarray  # (n, len(pose))
    lines: np.ndarray
    roll: Reading | None = None  # the column that goes with a yaw and a pitch

    @property
    def titles(self) -> str:
        return ", ".join(column.title for column in self.columns)

    @property
    def lengths(self) -> np.ndarray:
        """Each row's length. It is NaN where a value is missing, or all are 0, as trackers write while lost."""
        lengths = np.linalg.norm(self.values, axis=1)
        return np.where(lengths > 0, lengths, np.nan)

    @property
    def is_unit(self) -> bool:
        errors = np.abs(self.lengths[np.isfinite(self.lengths)] - 1)
        if not len(errors):
            return True
        return bool(np.median(errors) <= _MEDIAN_LENGTH_ERROR and (errors > _LENGTH_ERROR).mean() <= _STRAY_SHARE)


class Directions(NamedTuple):
    vectors: np.ndarray  # (n, 3), of any length
    notes: tuple[str, ...] = ()
    roll_deg: np.ndarray | None = None


def _axes(reading: Reading, options: Audience, kind: str) -> Axes:
    if options.axes is None:
        raise AmbiguousTraces(
            "axes", f"the {kind} in {reading.titles} do not say which way is forward and up", list(AXES)
        )
    return AXES[options.axes]


def _angle_units(reading: Reading, options: Audience) -> list[str | None]:
    return [column.unit if column.unit in ("deg", "rad") else options.angle_unit for column in reading.columns]


def _degrees(reading: Reading, options: Audience) -> np.ndarray:
    stated = _angle_units(reading, options)
    if not any(stated) and 0 < np.nanmax(np.abs(reading.values), initial=0) <= _LARGEST_RADIANS:
        raise AmbiguousTraces("angle_unit", "every angle is small enough to be in radians", ["deg", "rad"])
    others = next(filter(None, stated), "deg")
    return np.where([(unit or others) == "rad" for unit in stated], np.degrees(reading.values), reading.values)


def _from_angles(yaw: np.ndarray, pitch: np.ndarray, title: str, options: Audience, sign: int = 1) -> Directions:
    """Read yaw and pitch in degrees. `sign` is -1 where the pitch is known to grow downwards."""
    if options.pitch_from == "top":
        return Directions(to_vectors(yaw, 90 - pitch))
    if options.pitch_from == "bottom":
        return Directions(to_vectors(yaw, pitch - 90))
    known = (pitch[np.isfinite(pitch)] + 180) % 360 - 180
    folded = np.abs(known) > 90.5
    if options.pitch_from is None and len(known):
        always_steep = known.min() >= 0 and np.median(known) >= _STEEP_DEG and np.ptp(known) > 0
        if folded.mean() > _STRAY_SHARE or always_steep:
            question = (
                f"{title!r} runs from {np.nanmin(pitch):.4g} to {np.nanmax(pitch):.4g} degrees, "
                "so it may count from a pole, with level at 90"
            )
            raise AmbiguousTraces("pitch_from", question, ["horizon", "top", "bottom"])
    notes = ("Some pitches are past a pole, and come down on the other side.",) if folded.any() else ()
    return Directions(to_vectors(yaw, sign * pitch), notes)


def _with_roll(directions: Directions, roll_deg: np.ndarray, pitch_deg: np.ndarray, options: Audience) -> Directions:
    """A head that has nodded past a pole is upside down, unless it has also rolled."""
    is_over = (np.abs(wrapped_deg(pitch_deg)) > 90) & (options.pitch_from in (None, "horizon"))
    return directions._replace(roll_deg=roll_deg + 180 * is_over)


def _roll_column_deg(reading: Reading, roll: Reading, options: Audience) -> np.ndarray:
    """A roll is in its yaw's unit unless it has its own. It turns as the axes' Euler angles do, if those are known."""
    units = (*_angle_units(roll, options), *_angle_units(reading, options))
    roll_deg = np.degrees(roll.values[:, 0]) if next(filter(None, units), "deg") == "rad" else roll.values[:, 0]
    signs = AXES[options.axes].euler_signs if options.axes else None
    # A flip mends the sign of one column, so the mirror that the whole trace goes through is undone here.
    return roll_deg * (signs[2] if signs else 1) * (-1 if options.flip_yaw != options.flip_pitch else 1)


def _from_yaw_and_pitch(reading: Reading, options: Audience) -> Directions:
    yaw, pitch = _degrees(reading, options).T
    directions = _from_angles(yaw, pitch, reading.columns[1].title, options)
    if reading.roll:
        directions = _with_roll(directions, _roll_column_deg(reading, reading.roll, options), pitch, options)
    if (pitch > 270).any() and not (pitch < 0).any() and not options.flip_pitch:
        note = "Pitch runs to 360, as Unity's does, and is read as growing upwards; if it is Unity's, flip the pitch."
        return directions._replace(notes=(*directions.notes, note))
    return directions


def _from_euler(reading: Reading, options: Audience) -> Directions:
    """Read Euler angles: the head turns about the vertical, then nods, and then rolls."""
    axes = _axes(reading, options, "Euler angles")
    if axes.euler_signs is None:
        raise InputError(f"the axes {options.axes} are for quaternions, and {reading.titles} are Euler angles")
    degrees = _degrees(reading, options)
    yaw_sign, pitch_sign, roll_sign = axes.euler_signs
    up, right, forward = (int(np.abs(way).argmax()) for way in (axes.up, axes.right, axes.forward))
    pitch = degrees[:, right]
    directions = _from_angles(yaw_sign * degrees[:, up], pitch, reading.columns[right].title, options, pitch_sign)
    return _with_roll(directions, roll_sign * degrees[:, forward], pitch, options)


def _scalar_last(reading: Reading, axes: Axes, options: Audience) -> np.ndarray:
    """Quaternions whose parts are only numbered, as x, y, z, w. The wrong order usually stands a head on its crown."""
    orders = {"xyzw": reading.values, "wxyz": np.roll(reading.values, -1, axis=1)}
    if options.quaternion_order:
        return orders[options.quaternion_order]
    known = np.isfinite(reading.lengths)
    if not known.any():
        return reading.values
    upright = [values for values in orders.values() if np.median(rotated(values[known], axes.up) @ axes.up) > 0.5]
    if len(upright) != 1 or axes.looking != axes.forward:
        raise AmbiguousTraces(
            "quaternion_order", f"{reading.titles} do not say whether w is first or last", list(orders)
        )
    return upright[0]


def _from_quaternions(reading: Reading, options: Audience) -> Directions:
    lengths = reading.lengths
    stray = np.abs(lengths - 1) > _LENGTH_ERROR
    if not reading.is_unit:
        line = reading.lines[np.nanargmax(np.abs(lengths - 1))]
        raise InputError(
            f"line {line}: {reading.titles} are not rotations: their length runs from {np.nanmin(lengths):.2g} to "
            f"{np.nanmax(lengths):.2g}, and a rotation's quaternion has unit length"
        )
    axes = _axes(reading, options, "quaternions")
    quaternions = _scalar_last(reading, axes, options) if reading.pose[0] in ("n0", "n1") else reading.values
    vectors, roll_deg = axes.gaze_and_roll(quaternions)
    if not stray.any():
        return Directions(vectors, (), roll_deg)
    vectors[stray] = np.nan
    return Directions(
        vectors, (f"Dropped {counted(int(stray.sum()), 'quaternion')} of a length far from 1.",), roll_deg
    )


def _from_vectors(reading: Reading, options: Audience) -> Directions:
    if not reading.is_unit and reading.pose[0] != "dx":
        other = "position" if reading.pose[0] == "x" else "velocity"
        question = f"{reading.titles} are not of unit length, so they may be a {other}; found no yaw and pitch either"
        raise AmbiguousTraces("columns", question, example="dir_x=TITLE,dir_y=TITLE,dir_z=TITLE")
    return Directions(_axes(reading, options, "vectors").in_frame(reading.values))


def _directions(reading: Reading, options: Audience) -> Directions:
    if reading.pose == ("yaw", "pitch"):
        return _from_yaw_and_pitch(reading, options)
    readers = {"angles": _from_euler, "quaternion": _from_quaternions, "direction": _from_vectors}
    return readers[POSES[reading.pose]](reading, options)


def _difference_deg(a: np.ndarray, b: np.ndarray) -> float:
    """How far apart two sets of directions are, leaving out the worst few."""
    lengths = np.linalg.norm([a, b], axis=2, keepdims=True)
    both = (lengths > 0).all(0)[:, 0]
    if not both.any():
        return 0.0
    angles = angle_between_deg(a[both] / lengths[0, both], b[both] / lengths[1, both])
    return float(np.quantile(angles, 1 - _STRAY_SHARE))


def _refuse_disagreement(first: Reading, vectors: np.ndarray, other: Reading, options: Audience) -> None:
    flipped = vectors * np.where([False, options.flip_yaw, options.flip_pitch], -1, 1)
    apart_deg = 180.0
    for axes in [options.axes] if options.axes else _USUAL_AXES:
        rival = _directions(other, options.model_copy(update={"axes": axes})).vectors
        apart_deg = min(apart_deg, _difference_deg(vectors, rival), _difference_deg(flipped, rival))
    if apart_deg <= _AGREE_DEG:
        return
    question = f"the orientations in {first.titles} and in {other.titles} disagree, by about {apart_deg:.0f} degrees"
    kinds = [POSES[first.pose], POSES[other.pose]]
    if kinds[0] == kinds[1]:
        example = ",".join(map(as_pair, first.pose, first.columns, strict=True))
        raise AmbiguousTraces("columns", question, example=example)
    raise AmbiguousTraces("orientation", question, kinds)


def directions_from(readings: list[Reading], options: Audience) -> Directions:
    """The first of a table's orientations, provided that the others agree with it."""
    filled = [reading for reading in readings if np.isfinite(reading.lengths).any()]
    first, *others = filled or readings[:1]
    directions = _directions(first, options)
    for other in others:
        if POSES[other.pose] != "direction" or other.is_unit:  # a vector of another length is something else
            _refuse_disagreement(first, directions.vectors, other, options)
        if POSES[other.pose] == "quaternion" and options.axes:  # which leaves no doubt about the roll's sign
            flips = -1 if options.flip_yaw != options.flip_pitch and first.pose == ("yaw", "pitch") else 1
            roll_deg = _directions(other, options).roll_deg
            directions = directions._replace(roll_deg=None if roll_deg is None else flips * roll_deg)
    return directions
