"""`beamroom.glitches`: each glitch of a run, with its cause."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from beamroom.api.options import SolverOptions, settings_from
from beamroom.api.slots import consume, part_notes, slot_count
from beamroom.common.errors import InputError
from beamroom.common.outputs import claim, headed
from beamroom.io.layout import is_hdf5
from beamroom.io.rebuilding import can_be_rebuilt
from beamroom.io.result_file import ResultFile
from beamroom.io.sources import Source, open_scene
from beamroom.io.tables import write_csv
from beamroom.link_budget.glitch_list import GlitchReport, explained, glitches_among
from beamroom.model.glitches import GlitchFigures, resolution_note, seconds
from beamroom.simulation.frames import Frame, simulate_all, solver_notes
from beamroom.simulation.radios import standard_of
from beamroom.simulation.scene import Scene
from beamroom.simulation.viewing import frame_symptoms
from beamroom.solvers.settings import Settings

_COLUMNS = list(GlitchReport.__annotations__)
_TABLE = headed("a table of glitches", ",".join(_COLUMNS))
_NO_TARGET = "There is no video.headset_target_mbps, so any bitrate counts as enough."


class GlitchesReport(TypedDict):
    glitches: list[GlitchReport]  # in the order in which they begin
    glitches_per_minute: float | None  # None if a stored result leaves slots out, and so for the next
    longest_glitch_s: float | None
    time_in_glitch: float
    shortest_visible_glitch_s: float
    slots: int
    duration_s: float
    notes: list[str]
    interrupted: bool


def _report(scene: Scene, slots: np.ndarray, symptoms: np.ndarray, found: list[GlitchReport]) -> GlitchesReport:
    slot_s = scene.video.slot_s
    figures = GlitchFigures.of(symptoms.T, slot_s)
    is_unbroken = bool((np.diff(slots) == 1).all())
    notes = [*scene.notes(int(slots[-1])), resolution_note(slot_s)]
    if scene.video.headset_target_mbps is None:
        notes.append(_NO_TARGET)
    if not is_unbroken:
        notes.append("Some slots were passed over, and a glitch is cut at each gap.")
    return GlitchesReport(
        glitches=found,
        glitches_per_minute=figures.glitches_per_minute if is_unbroken else None,
        longest_glitch_s=figures.longest_glitch_s if is_unbroken else None,
        time_in_glitch=figures.time_in_glitch,
        shortest_visible_glitch_s=slot_s,
        slots=len(slots),
        duration_s=seconds(len(slots), slot_s),
        notes=notes,
        interrupted=False,
    )


def _of_a_result(path: Path, scene: Scene) -> GlitchesReport:
    result = ResultFile(path)
    if not can_be_rebuilt(result.shown.frames[0]):
        raise InputError(f"{path}: the channel model has changed since it was made; give --slots to solve it anew")
    found = explained(glitches_among(result.slots, result.symptoms), result.frames_of)
    return _report(scene, result.slots, result.symptoms, found)


def _of_a_run(scene: Scene, settings: Settings, slots: int, workers: int | None) -> GlitchesReport:
    rows: list[np.ndarray] = []

    def frames_of(wanted: list[int] | range) -> Iterator[Frame]:
        return (frame for frame, _ in simulate_all(scene, wanted, settings, workers))

    interrupted = consume(frames_of(range(slots)), slots, lambda frame: rows.append(frame_symptoms(frame)))
    played, symptoms = np.arange(len(rows)), np.array(rows)
    report = _report(scene, played, symptoms, explained(glitches_among(played, symptoms), frames_of))
    report["notes"] += solver_notes(scene, settings)
    report["interrupted"] = interrupted
    return report


def glitches(
    source: Source = "arena",
    slots: int | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    force: bool = False,
    **options: Unpack[SolverOptions],
) -> GlitchesReport:
    """List each glitch with its user, start, length and cause, and write them to the CSV file `out` if it is given.

    A result's own glitches are listed, unless `slots` or an option asks for a new run of its scenario.
    """
    scene = open_scene(source)
    settings = settings_from(options, standard_of(scene))
    if out:
        if Path(out).suffix.lower() != ".csv":
            raise InputError(f"{out}: the name should end in .csv")
        claim(Path(out), _TABLE, [scene.origin.file], force)
    if isinstance(source, str | Path) and is_hdf5(source) and slots is None and not options:
        report = _of_a_result(Path(source), scene)
    else:
        count = slot_count(scene, slots)
        report = _of_a_run(scene, settings, count, workers)
        if slots is None:
            report["notes"] += part_notes(scene, count)
    if out:
        write_csv(Path(out), report["glitches"], _COLUMNS)
    return report
