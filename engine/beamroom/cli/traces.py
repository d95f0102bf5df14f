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
    print("viewer,time_s,longitude_deg,latitude_deg")
    for number, trace in chosen.items():
        longitude, latitude = trace.degrees.round(4).T + 0.0  # adding zero turns -0 into 0
        longitude[longitude == 180] = -180
        rows = zip(trace.time_s.tolist(), longitude.tolist(), latitude.tolist(), strict=True)
        row_format = f"{number},%.6f,%.4f,%.4f\n"
        sys.stdout.write("".join([row_format % row for row in rows]))


def traces(
    path: Annotated[Path, Argument(help="A file or folder of head traces.")],
    video: options.VideoName = None,
    viewer: Annotated[int | None, Option(help="Only this viewer, from 0.")] = None,
    format: options.FormatName = None,
    angle_unit: options.AngleUnit = None,
    time_unit: options.TimeUnit = None,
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
        for number, trace in chosen.items()
    ]
    if as_json:
        about = {"format": recording.format, "videos": list(dataset.videos), "video": recording.video}
        about |= {"caveat": dataset.format.caveat, "notes": list(recording.notes)}
        print_json(about | {"duration_s": recording.duration_s, "viewers": viewers})
        return
    print(f"Format {recording.format}. {dataset.format.caveat}".rstrip())
    print(f"Videos: {', '.join(dataset.videos)}\n\nVideo {recording.video}:")
    rows = [
        (v["viewer"], v["name"], v["samples"], f"{v['start_s']:.2f}", f"{v['end_s']:.2f}", "; ".join(v["notes"]))
        for v in viewers
    ]
    print_table([("viewer", "name", "samples", "from (s)", "to (s)", "cleaning"), *rows])
    print_notes(recording.notes)
