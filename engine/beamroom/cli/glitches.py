"""`beamroom glitches`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from beamroom.cli import options
from beamroom.cli.groups import with_option_groups
from beamroom.cli.output import INTERRUPTED, print_json, print_notes, print_table, showing_progress
from beamroom.cli.solving import Slots, Solving, TraceReading, Workers, glitch_words

_COLUMNS = {"user": "user", "start_s": "start (s)", "length_s": "length (s)", "symptom": "symptom", "cause": "cause"}


def _print(report: Mapping[str, Any]) -> None:
    found = report["glitches"]
    if found:
        print_table([list(_COLUMNS.values()), *([glitch[key] for key in _COLUMNS] for glitch in found)])
        kinds = Counter(glitch["kind"] for glitch in found).most_common()
        print("\nBy cause: " + ", ".join(f"{kind} {count}" for kind, count in kinds) + ".")
    print(f"Glitches in {report['duration_s']:g} s: {glitch_words(report)}.")


@with_option_groups
def glitches(
    scenario: options.ScenarioName = "arena",
    slots: Slots = None,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    out: Annotated[Path | None, Option(help="The CSV file to write.")] = None,
    force: options.Force = False,
    *,
    solving: Solving,
    workers: Workers = None,
    reading: TraceReading,
    as_json: options.AsJson = False,
) -> None:
    """List each glitch of a run or a result, with its user, start, length and cause."""
    from beamroom.api import glitches as api

    is_changed = overrides or traces or video or reading != TraceReading()
    source = options.scene_from(scenario, overrides, traces, video=video, **vars(reading)) if is_changed else scenario
    chosen = vars(solving) if solving != Solving() else {}
    with showing_progress():
        report = api.glitches(source, slots, out=out, workers=workers, force=force, **chosen)
    print_notes(report["notes"])
    if as_json:
        print_json(report)
    else:
        _print(report)
    if report["interrupted"]:
        print_notes([f"Interrupted after {report['slots']} slots."])
        raise Exit(INTERRUPTED)
