"""`beamroom run`, `solve` and `score`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.output import Force, print_json, print_notes, print_table, showing_progress
from beamroom.solvers import settings

Solver = Annotated[str, Option(help=options.SOLVER_HELP)]
Scheme = Annotated[settings.Scheme, Option(help="The common stream carries any tile, those that all request, or none.")]
Phases = Annotated[settings.Phases, Option(help="Of the IRS. off takes it out.")]
Out = Annotated[Path | None, Option(help="The HDF5 file to write.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Threads. One for each core by default.")]


def _print_figures(figures: dict[str, Any], out: Path | None = None) -> None:
    bitrates = " ".join(f"{bitrate:.1f}" for bitrate in figures["user_bitrate_mbps"])
    how = [
        f"{name} {figures[name]}"
        for name in ("solver", "scheme", "phases")
        if figures.get(name, "optimised") != "optimised"
    ]
    rows = [
        ("slots", ", ".join([str(figures["slots"]), *how])),
        ("scene", f"{figures['channel_model']} model, {figures['audience']}" if "audience" in figures else ""),
        ("utility", f"{figures['utility']:.1f}"),
        ("served", f"{figures['served']:.1%} of users"),
        ("lost", f"{figures['lost']:.1%} of the planned bits miss their window" * (figures["lost"] > 0)),
        ("saturated", f"{figures['saturated']:.0%} of slots have every tile at the top" * (figures["saturated"] > 0)),
        ("each headset", " ".join(f"{mbps:.1f}" for mbps in figures["headset_mbps"]) + " Mbps"),
        ("a tile in view", f"{bitrates} Mbps"),
        ("sum-rate", f"{figures['sum_rate']:.1f} bit/s/Hz ({figures['distinct_rate']:.1f} of distinct bits)"),
        ("common rate", f"{figures['common_rate']:.2f} bit/s/Hz"),
        ("airtime", figures.get("airtime") and f"{100 * figures['airtime']:.3g}%"),
        ("solve time", figures["solve_ms"] and f"{figures['solve_ms']:.1f} ms a slot"),
        ("written to", out),
    ]
    print_table([row for row in rows if row[1]])


def _report(figures: dict[str, Any], as_json: bool, out: Path | None) -> None:
    stopped = [f"Interrupted after {figures['slots']} slots, which are kept."] if figures["interrupted"] else []
    print_notes([*figures["notes"], *stopped])
    print_json(figures) if as_json else _print_figures(figures, out)
    if stopped:
        raise Exit(130)


def run(
    scenario: options.ScenarioName = "arena",
    slots: Annotated[int | None, Option(help="How many. 100 by default, or fewer if the traces end.")] = None,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    out: Out = None,
    force: Force = False,
    solver: Solver = "fast",
    scheme: Scheme = "rs",
    phases: Phases = "optimised",
    objective: options.Objective = "utility",
    effort: options.Effort = "live",
    device: options.Device = "auto",
    channels: Annotated[Literal["auto", "yes", "no"], Option(help="Store them? auto: up to 256 MB.")] = "auto",
    workers: Workers = None,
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
    as_json: options.AsJson = False,
) -> None:
    """Play a scenario without the window, and report the means."""
    from beamroom.api import slots as api

    reading = {
        "video": video,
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
    scene = options.scene_from(scenario, overrides, traces, **reading)
    chosen: dict[str, Any] = vars(settings.Settings(solver, scheme, objective, effort, device, phases))
    with showing_progress():
        figures = api.run(scene, slots, out=out, channels=channels, workers=workers, force=force, **chosen)
    _report(figures, as_json, out)


def solve(
    problems: Annotated[Path, Argument(help="An HDF5, NPZ or MAT file of channels.")],
    out: Out = None,
    force: Force = False,
    solver: Solver = "fast",
    scheme: Scheme = "rs",
    phases: Phases = "optimised",
    objective: options.Objective = "utility",
    effort: options.Effort = "live",
    device: options.Device = "auto",
    phase_bits: Annotated[int | None, Option(min=0, max=8, help="Of every element. 0 is continuous.")] = None,
    workers: Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Solve your own channels, each slot from a cold start."""
    from beamroom.api import slots as api

    chosen: dict[str, Any] = vars(settings.Settings(solver, scheme, objective, effort, device, phases))
    with showing_progress():
        figures = api.solve_file(problems, out=out, phase_bits=phase_bits, workers=workers, force=force, **chosen)
    _report(figures, as_json, out)


def score(
    problems: Annotated[Path, Argument(help="An HDF5, NPZ or MAT file of channels.")],
    solution: Annotated[Path | None, Argument(help="One with the solution. The same file by default.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Check and score a stored solution. Exits with 1 if it breaks a constraint."""
    from beamroom.api import slots as api

    with showing_progress():
        report = api.score(problems, solution)
    print_notes(report["notes"])
    if as_json:
        print_json(report)
    else:
        _print_figures(report)
        for broken in report["violations"]:
            print(f"VIOLATED in {len(broken['slots'])} of the slots: {broken['constraint']}; {broken['first']}")
        print(
            "The figures are not those of a feasible solution." if report["violations"] else "Every constraint holds."
        )
    raise Exit(0 if report["feasible"] else 1)
