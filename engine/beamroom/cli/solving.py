"""`beamroom run` and `beamroom solve`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.output import announce_compiling, print_json, print_notes, print_table, progress_bar
from beamroom.solvers import settings

Solver = Annotated[settings.Solver, Option()]
Scheme = Annotated[settings.Scheme, Option(help="Rate splitting, or private streams only.")]
Objective = Annotated[settings.Objective, Option()]
Effort = Annotated[settings.Effort, Option(help="thorough tries many more starts.")]
Device = Annotated[settings.Device, Option()]
Out = Annotated[Path | None, Option(help="The HDF5 file to write.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Threads. One for each core by default.")]


def _report(figures: dict[str, Any], as_json: bool, out: Path | None) -> None:
    stopped = [f"Interrupted after {figures['slots']} slots, which are kept."] if figures["interrupted"] else []
    print_notes([*figures["notes"], *stopped])
    if as_json:
        print_json(figures)
    else:
        bitrates = " ".join(f"{bitrate:.1f}" for bitrate in figures["user_bitrate_mbps"])
        rows = [
            ("slots", f"{figures['slots']}, scheme {figures['scheme']}"),
            ("scene", f"{figures['channel_model']} model, {figures['audience']}" if "audience" in figures else ""),
            ("utility", f"{figures['utility']:.1f}"),
            ("served", f"{figures['served']:.1%} of users"),
            (
                "saturated",
                f"{figures['saturated']:.0%} of slots have every tile at the top" * (figures["saturated"] > 0),
            ),
            ("bitrate in view", f"{bitrates} Mbps a tile"),
            ("sum-rate", f"{figures['sum_rate']:.1f} bit/s/Hz ({figures['distinct_rate']:.1f} of distinct bits)"),
            ("common rate", f"{figures['common_rate']:.2f} bit/s/Hz"),
            ("solve time", f"{figures['solve_ms']:.1f} ms a slot"),
            ("written to", out or ""),
        ]
        print_table([row for row in rows if row[1]])
    if stopped:
        raise Exit(130)


def run(
    scenario: options.ScenarioName = "arena",
    slots: Annotated[int | None, Option(help="How many. 100 by default, or fewer if the traces end.")] = None,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    out: Out = None,
    solver: Solver = "fast",
    scheme: Scheme = "rs",
    objective: Objective = "utility",
    effort: Effort = "live",
    device: Device = "auto",
    channels: Annotated[Literal["auto", "yes", "no"], Option(help="Store them? auto: up to 256 MB.")] = "auto",
    workers: Workers = None,
    format: options.FormatName = None,
    angle_unit: options.AngleUnit = None,
    time_unit: options.TimeUnit = None,
    axes: options.Axes = None,
    flip_yaw: options.FlipYaw = False,
    flip_pitch: options.FlipPitch = False,
    as_json: options.AsJson = False,
) -> None:
    """Play a scenario without the window, and report the means."""
    from beamroom import api

    reading = {"format": format, "angle_unit": angle_unit, "time_unit": time_unit, "axes": axes}
    scene = options.scene_from(
        scenario, overrides, traces, video=video, flip_yaw=flip_yaw, flip_pitch=flip_pitch, **reading
    )
    api.refuse_overwriting(out, scenario)
    chosen: dict[str, Any] = vars(settings.Settings(solver, scheme, objective, effort, device))
    announce_compiling()
    with progress_bar() as progress:
        figures = api.run(scene, slots, out=out, channels=channels, workers=workers, progress=progress, **chosen)
    _report(figures, as_json, out)


def solve(
    problems: Annotated[Path, Argument(help="An HDF5 file with a /problem group.")],
    out: Out = None,
    solver: Solver = "fast",
    scheme: Scheme = "rs",
    objective: Objective = "utility",
    effort: Effort = "live",
    device: Device = "auto",
    phase_bits: Annotated[int | None, Option(min=0, max=8, help="Of every element. 0 is continuous.")] = None,
    workers: Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Solve your own channels, each slot from a cold start."""
    from beamroom import api

    chosen: dict[str, Any] = vars(settings.Settings(solver, scheme, objective, effort, device))
    announce_compiling()
    with progress_bar() as progress:
        figures = api.solve_file(problems, out=out, phase_bits=phase_bits, workers=workers, progress=progress, **chosen)
    _report(figures, as_json, out)
