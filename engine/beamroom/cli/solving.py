"""`beamroom run`, `solve` and `score`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.groups import with_option_groups
from beamroom.cli.output import INTERRUPTED, print_json, print_notes, print_table, showing_progress
from beamroom.common.wording import mcs_text
from beamroom.model.objectives import OBJECTIVES
from beamroom.solvers import settings

Solver = Annotated[str, Option(help=options.SOLVER_HELP)]
Scheme = Annotated[
    settings.Scheme | None,
    Option(
        help="Beside private beams, rs has a common stream for any tile, noum for those that all request, and unicast "
        "none. A turn of tdma has one private beam, and one of multicast only the common stream. "
        "The default is rs, or unicast under a radio standard."
    ),
]
Phases = Annotated[settings.Phases, Option(help="Of the IRS. off takes it out.")]
Slots = Annotated[int | None, Option(help="How many. 100 by default, or fewer if the traces end.")]
Out = Annotated[Path | None, Option(help="The HDF5 file to write.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Threads. One for each core by default.")]
# The usual metrics that `_worded_rows` covers. Any other gets a row from the table of metrics.
_WORDED = ("utility", "served", "mean_headset_mbps", "worst_headset_mbps", "worst_user_mbps", "sum_rate")
Row = tuple[str, str]


@dataclass(frozen=True)
class Solving:
    """The options on how to solve, which are the fields of `Settings`."""

    solver: Solver = "fast"
    scheme: Scheme = None
    phases: Phases = "optimised"
    objective: options.Objective = "utility"
    effort: options.Effort = "live"
    device: options.Device = "auto"


@dataclass(frozen=True)
class TraceReading:
    """The options on how to read head traces, which are keys of a scenario's audience."""

    format: options.FormatName = None
    angle_unit: options.AngleUnit = None
    time_unit: options.TimeUnit = None
    position_unit: options.PositionUnit = None
    axes: options.Axes = None
    columns: options.Columns = None
    frame_rate: options.FrameRate = None
    orientation: options.Orientation = None
    quaternion_order: options.QuaternionOrder = None
    pitch_from: options.PitchFrom = None
    flip_yaw: options.FlipYaw = False
    flip_pitch: options.FlipPitch = False


def _each_user(mbps: Sequence[float]) -> str:
    return " ".join(f"{each:.1f}" for each in mbps) + " Mbps"


def _setting_rows(figures: Mapping[str, Any]) -> Iterator[Row]:
    how = [str(figures["slots"])]
    how += [f"{name} {figures[name]}" for name in ("solver", "scheme") if name in figures]
    for name in ("objective", "phases"):
        if name in figures and figures[name] != getattr(Solving, name):
            how.append(f"{name} {figures[name]}")
    yield "slots", ", ".join(how)
    if figures["mcs"] and "standard" in figures:
        yield "radio", figures["standard"] + ", as a what-if" * figures["what_if"]
    if figures["lifted"]:
        yield "lifted", "the solver knows one turn and one band, and was extended to several"
    if "audience" in figures:
        yield "scene", f"{figures['channel_model']} model, {figures['audience']}"


def _mean(figures: Mapping[str, Any], name: str, style: str, unit: str = "") -> str:
    return f"{figures[name]:{style}}{unit} (5th percentile {figures[f'p5_{name}']:{style}})"


def glitch_words(figures: Mapping[str, Any]) -> str:
    from beamroom.model.glitches import GlitchFigures

    if figures["glitches_per_minute"] is None and figures["time_in_glitch"]:
        share = f"{figures['time_in_glitch']:.1%} of the players' time"
        return f"{share}; they are not counted, since the slots are not known to follow each other"
    return str(GlitchFigures(*(figures[name] for name in GlitchFigures._fields)))


def _glitch_rows(figures: Mapping[str, Any]) -> Iterator[Row]:
    from beamroom.model.glitches import resolution_note

    yield "glitches", glitch_words(figures)
    if slot_s := figures["shortest_visible_glitch_s"]:
        yield "", resolution_note(slot_s)


def _station_rows(figures: Mapping[str, Any]) -> Iterator[Row]:
    if len(figures["station_airtime"]) == 1:
        return
    yield "their stations", " ".join(str(station + 1) for station in figures["user_station"]) + ", for the most part"
    for number, (users, airtime) in enumerate(zip(figures["station_users"], figures["station_airtime"], strict=True)):
        yield f"station {number + 1}", f"{airtime:.0%} of the window, and a mean of {users:.1f} users"
    yield "handovers", f"{figures['handovers']}, which take {figures['time_in_handover']:.1%} of the players' time"


def _worded_rows(figures: Mapping[str, Any]) -> Iterator[Row]:
    yield "utility", _mean(figures, "utility", ".1f")
    yield "served", _mean(figures, "served", ".1%", " of users")
    if figures["lost"] > 0:
        yield "lost", f"{figures['lost']:.1%} of the planned bits miss their window"
    if figures["saturated"] > 0:
        yield "saturated", f"{figures['saturated']:.0%} of slots have every tile at the top"
    yield "each headset", _each_user(figures["headset_mbps"])
    yield "  5th percentile", _each_user(figures["user_p5_headset_mbps"])
    if figures["mcs"]:
        yield "MCS", " ".join(map(mcs_text, figures["mcs"]))
        yield "PHY rate", _each_user(figures["phy_mbps"])
        yield "throughput", _each_user(figures["throughput_mbps"])
    yield "a tile in view", _each_user(figures["user_bitrate_mbps"])
    yield "  5th percentile", _each_user(figures["user_p5_bitrate_mbps"])
    if figures["missed_view"] > 0:
        yield "missed view", f"{figures['missed_view']:.2%}, with {figures['tiles_sent']:.2f} tiles for each user"
    yield from _glitch_rows(figures)
    yield (
        "sum-rate",
        _mean(figures, "sum_rate", ".1f", " bit/s/Hz") + f", {figures['distinct_rate']:.1f} of distinct bits",
    )
    yield "common rate", _mean(figures, "common_rate", ".2f", " bit/s/Hz")
    yield "turns", f"{figures['turns']:.3g} in a window"
    yield from _station_rows(figures)
    if figures.get("airtime"):
        yield "airtime", f"{100 * figures['airtime']:.3g}%"
    if figures["solve_ms"]:
        yield "solve time", f"{figures['solve_ms']:.1f} ms a slot"


def _other_rows(figures: Mapping[str, Any]) -> Iterator[Row]:
    from beamroom.model.metrics import METRICS

    maximised = OBJECTIVES[figures.get("objective", Solving.objective)].metric
    for name, metric in METRICS.items():
        if (metric.is_usual or name == maximised) and name not in _WORDED and figures[name] is not None:
            yield metric.title, f"{figures[name]:.4g} {metric.unit}"


def _print_figures(figures: Mapping[str, Any], out: Path | None = None) -> None:
    rows = [*_setting_rows(figures), *_worded_rows(figures), *_other_rows(figures)]
    if out:
        rows.append(("written to", str(out)))
    print_table(rows)


def _report(figures: Mapping[str, Any], as_json: bool, out: Path | None) -> None:
    print_notes(figures["notes"])
    if figures["interrupted"]:
        print_notes([f"Interrupted after {figures['slots']} slots, which are kept."])
    if as_json:
        print_json(figures)
    else:
        _print_figures(figures, out)
    if figures["interrupted"]:
        raise Exit(INTERRUPTED)


@with_option_groups
def run(
    scenario: options.ScenarioName = "arena",
    slots: Slots = None,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    out: Out = None,
    force: options.Force = False,
    *,
    solving: Solving,
    channels: Annotated[Literal["auto", "yes", "no"], Option(help="Store them? auto: up to 256 MB.")] = "auto",
    workers: Workers = None,
    reading: TraceReading,
    as_json: options.AsJson = False,
) -> None:
    """Play a scenario without the window, and report the means."""
    from beamroom.api import slots as api

    scene = options.scene_from(scenario, overrides, traces, video=video, **vars(reading))
    with showing_progress():
        figures = api.run(scene, slots, out=out, channels=channels, workers=workers, force=force, **vars(solving))
    _report(figures, as_json, out)


@with_option_groups
def solve(
    problems: Annotated[Path, Argument(help="An HDF5, NPZ or MAT file of channels.")],
    out: Out = None,
    force: options.Force = False,
    *,
    solving: Solving,
    phase_bits: Annotated[int | None, Option(min=0, max=8, help="Of every element. 0 is continuous.")] = None,
    workers: Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Solve your own channels, each slot from a cold start."""
    from beamroom.api import slots as api

    with showing_progress():
        figures = api.solve_file(
            problems, out=out, phase_bits=phase_bits, workers=workers, force=force, **vars(solving)
        )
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
        if report["feasible"]:
            print("Every constraint holds.")
        else:
            print("The figures are not those of a feasible solution.")
    raise Exit(0 if report["feasible"] else 1)
