"""Where a result's head traces lie, recorded so that they can be found again while no folder's name is given away."""

import hashlib
import os
import re
from pathlib import Path

from beamroom.common.files import printable
from beamroom.scenario import Scenario, edited
from beamroom.scenario.predictors import label_of
from beamroom.simulation.scene import Scene

_UP, _HERE = "..", "."
_DRIVE = re.compile("[A-Za-z]:")
_CHECKSUM_DIGITS = 4  # enough to tell a folder from its neighbours, and too few to stand for its name


def for_sharing(scene: Scene) -> Scenario:
    """The scenario, with its files named without their folders. A folder of traces is named by its format."""
    scenario = scene.scenario
    if (predictor := printable(label_of(scenario.video.predictor))) != scenario.video.predictor:
        scenario = edited(scenario, {"video.predictor": predictor})
    if file := scenario.radio.definition_file:  # whose contents the scenario carries
        scenario = scenario.model_copy(
            update={"radio": scenario.radio.model_copy(update={"standard": printable(file.name)})}
        )
    traces = scene.scenario.audience.traces
    recording = scene.recording
    if traces is None or recording is None:
        return scenario
    path = Path(traces)
    is_folder = path.is_dir() or not (path.exists() or path.suffix)
    return edited(scenario, {"audience.traces": recording.format if is_folder else printable(path.name)})


def _checksum(name: str) -> str:
    return name if name == _UP else hashlib.sha256(os.fsencode(name)).hexdigest()[:_CHECKSUM_DIGITS]


def trail_to(traces: Path, folder: Path) -> str:
    """The way from `folder` to the traces, with a short checksum in place of each name."""
    traces = traces.resolve()
    folder = folder.resolve()
    if traces.drive == folder.drive:
        return "/".join(_checksum(name) for name in Path(os.path.relpath(traces, folder)).parts) or _HERE
    if _DRIVE.fullmatch(traces.drive):
        return "/".join([traces.drive, *(_checksum(name) for name in traces.parts[1:])])
    return ""  # a network share, whose name is no more for sharing than a folder's


def _next_places(place: Path, step: str) -> list[Path]:
    if step in (_UP, _HERE):
        return [(place / step).resolve()]
    try:
        return [entry for entry in place.iterdir() if _checksum(entry.name) == step]
    except OSError:
        return []


def follow(trail: str, folder: Path) -> Path | None:
    """Where a trail leads from `folder` on this computer, if it leads to one place."""
    steps = trail.split("/")
    places = [folder.resolve()]
    if _DRIVE.fullmatch(steps[0]):
        places = [Path(steps.pop(0) + os.sep)]
    for step in steps:
        places = [onward for place in places for onward in _next_places(place, step)]
    return places[0] if len(places) == 1 else None
