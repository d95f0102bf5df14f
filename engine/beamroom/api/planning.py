"""`beamroom.place`, `beamroom.decide` and `beamroom.floor_map`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, get_args

import numpy as np

from beamroom.common.errors import InputError
from beamroom.common.outputs import PLACEMENT, claim, save_sealed
from beamroom.io.sources import Source, open_scene
from beamroom.model.schemes import Scheme
from beamroom.planning import decision, floor, placement
from beamroom.planning.draws import Design
from beamroom.planning.question import Question
from beamroom.scenario import Scenario, save_scenario, to_toml
from beamroom.scenario.items import Item
from beamroom.simulation.frames import simulate
from beamroom.simulation.radios import default_scheme_of
from beamroom.solvers.settings import Settings


def _claim_placement(out: Path, source: Path | None, force: bool) -> None:
    if out.suffix.lower() != ".toml" or not out.parent.is_dir():
        raise InputError(f"{out}: a scenario's name should end in .toml, and its folder should exist")
    if out.is_dir():
        raise InputError(f"{out}: cannot write: it is a folder")
    claim(out, PLACEMENT, [source], force)


def _save_placement(scenario: Scenario, out: Path, force: bool) -> None:
    """Write the scenario. A person's own file keeps its comments, and stays theirs: it gets no seal."""
    if force and out.is_file() and out.stat().st_size and not PLACEMENT.recognises(out):
        save_scenario(scenario, out, force=True)
    else:
        claim(out, PLACEMENT, force=force)  # it may have been edited during the search
        save_sealed(to_toml(scenario, out.parent), out, PLACEMENT)


def place(
    source: Source = "arena",
    what: Literal["irs", "base-station"] = "irs",
    *,
    panel: int = 0,
    station: int = 0,
    out: str | Path | None = None,
    force: bool = False,
    scheme: Scheme | None = None,
    workers: int | None = None,
) -> placement.Placement:
    """Find the best spot for a panel or a station. `best` is the scenario with it there, which `out` gets."""
    if what not in ("irs", "base-station"):
        raise InputError(f"what: {what!r} is not one of irs, base-station")
    item = Item("irs", panel) if what == "irs" else Item("base_station", station)
    scene = open_scene(source)
    if out:
        _claim_placement(Path(out), scene.origin.file, force)
    *_, found = placement.search(
        Design(scene, Settings(scheme=scheme or default_scheme_of(scene))), item, workers=workers
    )
    if out and found.best:
        _save_placement(found.best, Path(out), force)
    return found


class QuestionOptions(TypedDict, total=False):
    """What `decide` is asked. `Question` has the meanings and the defaults."""

    panels: int | Sequence[int] | None
    antennas: int | Sequence[int] | None
    prices: Mapping[str, float]
    target_mbps: float | None
    goal: float
    draws: int
    phase_bits: int
    loss_db: float
    pilot_us: float
    rate_cap: float


def _question_from(options: QuestionOptions) -> Question:
    values: dict[str, Any] = dict(options)
    for sizes in ("panels", "antennas"):
        if isinstance(values.get(sizes), int):
            values[sizes] = [values[sizes]]
    return Question(**values)


def decide(
    source: Source = "arena",
    *,
    out: str | Path | None = None,
    force: bool = False,
    name: str | None = None,
    scheme: Scheme | None = None,
    workers: int | None = None,
    **question: Unpack[QuestionOptions],
) -> decision.Decision:
    """Say what to buy. With `out`, write the report there, and beside it in the other of HTML and PDF.

    `force` is for `out` alone. Beside it, only an earlier report is ever replaced.
    """
    from beamroom.planning.report import claim_report, is_free_for_report, save_report, twin_of

    if out:
        claim_report(Path(out), force)
    scene = open_scene(source)
    design = Design(scene, Settings(scheme=scheme or default_scheme_of(scene)))
    found = decision.decide(design, _question_from(question), workers=workers)
    if out:
        if not name:
            name = Path(source).stem if isinstance(source, str | Path) else "the room"
        save_report(found, name, Path(out), force)
        twin = twin_of(Path(out))
        if is_free_for_report(twin):
            save_report(found, name, twin)
    return found


def floor_map(
    source: Source = "arena", kind: floor.Kind = "snr", *, slot: int = 0, user: int = 0, beam: int = 0
) -> floor.FloorMap:
    """Map the floor in the finest cells. Its `decibels` (y, x) are masked where nobody can be."""
    scene = open_scene(source)
    users = len(scene.scenario.users)
    if kind not in get_args(floor.Kind):
        raise InputError(f"kind: {kind!r} is not one of {', '.join(get_args(floor.Kind))}")
    if not (0 <= user < users and 0 <= beam <= users and slot >= 0):
        raise InputError(f"users go from 0 to {users - 1}, beams from 0 to one more, and slots from 0")
    frame = simulate(scene, slot, Settings(scheme=default_scheme_of(scene)))
    *_, finest = filter(None, floor.floor_maps(frame, kind, user, beam))
    return finest._replace(decibels=np.ma.masked_invalid(finest.decibels))
