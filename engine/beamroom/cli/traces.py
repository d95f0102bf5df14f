"""`beamroom traces`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.output import print_json, print_notes, print_table
from beamroom.common.errors import InputError

if TYPE_CHECKING:
    from beamroom.video.traces import Trace


def _print_csv(chosen: dict[int, Trace]) -> None:
    """Roll and positions have columns where any viewer has them."""
    import numpy as np

    has_roll = any(trace.roll_deg is not None for trace in chosen.values())
    has_positions = any(trace.position_m is not None for trace in chosen.values())
    print(
        "viewer,time_s,longitude_deg,latitude_deg" + ",roll_deg" * has_roll + ",forward_m,right_m,up_m" * has_positions
    )
    for number, trace in chosen.items():
        columns = [trace.degrees]
        if has_roll:
            columns.append(np.full(len(trace.time_s), np.nan) if trace.roll_deg is None else trace.roll_deg)
        if has_positions:
            columns.append(np.full_like(trace.direction, np.nan) if trace.position_m is None else trace.position_m)
        values = np.column_stack(columns).round(4) + 0.0  # adding zero turns -0 into 0
        values[values[:, 0] == 180, 0] = -180
        row_format = f"{number},%.6f" + ",%.4f" * values.shape[1] + "\n"
        rows = np.column_stack((trace.time_s, values)).tolist()
        sys.stdout.write("".join([row_format % tuple(row) for row in rows]))


def traces(
    path: Annotated[Path, Argument(help="A file or folder of head traces.")],
    video: options.VideoName = None,
    viewer: Annotated[int | None, Option(help="Only this viewer, from 0.")] = None,
    format: options.FormatName = None,
    angle_unit: options.AngleUnit = None,
    time_unit: options.TimeUnit = None,
    position_unit: options.PositionUnit = None,
    axes: options.Axes = None,
    columns: options.Columns = None,
    frame_rate: options.FrameRate = None,
    orientation: options.Orientation = None,
    quaternion_order: options.QuaternionOrder = None,
    pitch_from: options.PitchFrom = None,
    flip_yaw: options.FlipYaw = False,
    flip_pitch: options.FlipPitch = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the cleaned samples.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """List a dataset's videos, and the viewers of one."""
    from beamroom.scenario import Scenario, edited
    from beamroom.video.dataset import open_dataset

    if as_csv and as_json:
        raise InputError("choose one of --csv and --json")
    answers = {
        "format": format,
        "angle_unit": angle_unit,
        "time_unit": time_unit,
        "position_unit": position_unit,
        "axes": axes,
        "columns": columns,
        "frame_rate": frame_rate,
        "orientation": orientation,
        "quaternion_order": quaternion_order,
        "pitch_from": pitch_from,
        "flip_yaw": flip_yaw,
        "flip_pitch": flip_pitch,
    }
    reading = edited(Scenario(), {f"audience.{key}": value for key, value in answers.items()}).audience
    dataset = open_dataset(path, reading)
    recording = dataset.load(video)
    if viewer is not None and viewer not in recording.traces:
        raise InputError(f"{path}: video {recording.video} has viewers 0 to {recording.viewers - 1}, and no {viewer}")
    chosen = recording.traces if viewer is None else {viewer: recording.traces[viewer]}
    if as_csv:
        if len(dataset.videos) > 1 and not video:
            print_notes([f"This is video {recording.video}; choose another with --video."])
        print_notes(recording.notes)
        print_notes(f"viewer {number}: {note}" for number, trace in chosen.items() for note in trace.notes)
        _print_csv(chosen)
        return
    viewers: list[dict[str, Any]] = [
        {"viewer": number, "name": trace.name, "samples": len(trace.time_s)}
        | {"start_s": float(trace.time_s[0]), "end_s": float(trace.time_s[-1]), "notes": list(trace.notes)}
        | {"walk_m": trace.extent_m, "has_roll": trace.roll_deg is not None}
        for number, trace in chosen.items()
    ]
    if as_json:
        about = {"format": recording.format, "videos": list(dataset.videos), "video": recording.video}
        about |= {"caveat": dataset.format.caveat, "notes": list(recording.notes)}
        print_json(about | {"duration_s": recording.duration_s, "viewers": viewers})
        return
    print(f"Format {recording.format}. {dataset.format.caveat}".rstrip())
    print(f"Videos: {', '.join(dataset.videos)}\n\nVideo {recording.video}:")
    has_walks = any(each["walk_m"] for each in viewers)
    rows = [("viewer", "name", "samples", "from (s)", "to (s)", *["walk (m)"] * has_walks, "cleaning")]
    for each in viewers:
        span = f"{each['start_s']:.2f}", f"{each['end_s']:.2f}"
        walk = " x ".join(f"{side_m:.2f}" for side_m in (each["walk_m"] or ())[:2])
        rows.append(
            (each["viewer"], each["name"], each["samples"], *span, *[walk] * has_walks, "; ".join(each["notes"]))
        )
    print_table(rows)
    print_notes(recording.notes)
