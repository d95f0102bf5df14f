"""The guard on solver quality: seeded small slots, set against a recorded run.

The slots cover every built-in solver, with the schemes and objectives that all of them support, and both channel
models, outage, phase bits and CSI error. `fast` also has slots with turns, under every scheme and objective.
A search is sensitive to rounding, so only processors of one kind give the very same numbers.
"""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import beamroom
from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.common.files import read_text
from beamroom.common.outputs import claim, headed
from beamroom.io.tables import write_csv
from beamroom.model.objectives import OBJECTIVES, Figures
from beamroom.model.schemes import Scheme
from beamroom.scenario import ONE_TURN_ONE_BAND

RECORDED = Path(__file__).with_name("corpus.csv")
# Draws for each scheme and objective. A slot of ao-sdr takes seconds.
_DRAWS = {"fast": 24, "ao": 12, "grail": 6, "supervised": 6, "ao-sdr": 1}
_DRAWS_WITH_TURNS = {"fast": 4}
_SCHEMES: tuple[Scheme, ...] = ("rs", "noum", "unicast", "tdma", "multicast")  # every solver has the first three
_OBJECTIVES = ("utility", "sum-rate", "fair", "max-min")  # and the first two
_SAME_SCORE = 1e-6  # relative
_MOST_LOST = 0.01  # of a solver's users served and of its score, so that another processor's rounding passes
_TABLE = headed("a record of the corpus", "case,served,score")


class Case(NamedTuple):
    solver: str
    scheme: Scheme
    objective: str
    draw: int
    has_turns: bool = False

    @property
    def name(self) -> str:
        return f"{self.solver}/{self.scheme}/{self.objective}/{self.draw}" + ("/turns" if self.has_turns else "")


class Outcome(NamedTuple):
    served: int
    score: float  # as delivered


class Comparison(NamedTuple):
    """One solver's cases against the record. Served users decide first, and then the score."""

    solver: str
    cases: int
    same: int
    better: int
    worse: int
    served_ratio: float
    score_ratio: float  # the mean over the cases that serve as many users as the record

    @property
    def holds(self) -> bool:
        return min(self.served_ratio, self.score_ratio) >= 1 - _MOST_LOST


def cases(solvers: Sequence[str] = ()) -> Iterator[Case]:
    if unknown := [name for name in solvers if name not in _DRAWS]:
        raise InputError(f"the corpus has no solver {unknown[0]!r}; it has {', '.join(_DRAWS)}")
    for solver, scheme, objective in product(solvers or _DRAWS, _SCHEMES[:3], _OBJECTIVES[:2]):
        for draw in range(_DRAWS[solver]):
            yield Case(solver, scheme, objective, draw)
    for solver, scheme, objective in product(solvers or _DRAWS, _SCHEMES, _OBJECTIVES):
        for draw in range(_DRAWS_WITH_TURNS.get(solver, 0)):
            yield Case(solver, scheme, objective, draw, has_turns=True)


def _scenario_changes(case: Case) -> dict[str, Any]:
    """The room of a case. Each fourth draw is short of power, and each third has phase bits or CSI error."""
    seed = 1000 * case.draw + 10 * _SCHEMES.index(case.scheme) + _OBJECTIVES.index(case.objective)
    random = np.random.default_rng(seed)
    is_tiny = case.solver == "ao-sdr"
    model = "physical" if case.draw % 2 else "paper"
    side = 2 if is_tiny else int(random.choice([0, 4, 8]))
    panel = {"rows": side, "columns": side, "phase_bits": int(random.integers(1, 4)) if case.draw % 3 == 1 else 0}
    spots = random.uniform(1, 9, (2 if is_tiny else random.integers(2, 7), 2)).round(2)
    power_dbm = random.uniform(22, 34) if model == "physical" else random.uniform(14, 26)
    link = (
        {"radio.turns": 64, "radio.subbands": 4 if model == "physical" else 1} if case.has_turns else ONE_TURN_ONE_BAND
    )
    return link | {
        "seed": seed,
        "radio.model": model,
        "radio.power_dbm": round(power_dbm - 14 if case.draw % 4 == 3 else power_dbm, 1),
        "radio.csi_error": 0.01 if case.draw % 3 == 2 else 0.0,
        "base_station.antennas": 2 if is_tiny else int(random.integers(2, 7)),
        "irs": [panel] if side else [],
        "users": [{"position_m": (x, y, 1.7)} for x, y in spots.tolist()],
    }


def outcome_of(case: Case) -> Outcome:
    scene = beamroom.open_scene(beamroom.Scenario(), _scenario_changes(case))
    [frame] = beamroom.play(scene, 1, solver=case.solver, scheme=case.scheme, objective=case.objective)
    metrics = frame.metrics
    figures = Figures.of(metrics.quality_mbps[metrics.served], metrics.utility, metrics.sum_rate)
    return Outcome(int(figures.served), OBJECTIVES[case.objective].value(figures))


def solve(chosen: Sequence[Case]) -> dict[str, Outcome]:
    outcomes = {}
    for done, case in enumerate(chosen):
        progress.report(progress.Progress(done / len(chosen), f"Case {done + 1} of {len(chosen)}"))
        with progress.listening(None):
            outcomes[case.name] = outcome_of(case)
    return outcomes


def record(path: Path, solvers: Sequence[str] = (), force: bool = False) -> None:
    claim(path, _TABLE, force=force)
    outcomes = solve(list(cases(solvers)))
    write_csv(path, ({"case": name, "served": o.served, "score": round(o.score, 8)} for name, o in outcomes.items()))


def read_record(path: Path) -> dict[str, Outcome]:
    rows = csv.DictReader(io.StringIO(read_text(path, 10_000_000)))
    with naming(path):
        try:
            return {row["case"]: Outcome(int(row["served"]), float(row["score"])) for row in rows}
        except KeyError, TypeError, ValueError:
            raise InputError(f"line {rows.line_num}: it is not a record of the corpus") from None


def compare(solver: str, pairs: Sequence[tuple[Outcome, Outcome]]) -> Comparison:
    """Each pair has the present outcome, and then the recorded one."""
    differing = [
        (now, then)
        for now, then in pairs
        if now.served != then.served or not np.isclose(now.score, then.score, _SAME_SCORE, _SAME_SCORE)
    ]
    better = sum(now > then for now, then in differing)
    served_ratio = sum(now.served for now, _ in pairs) / max(sum(then.served for _, then in pairs), 1)
    ratios = [now.score / then.score for now, then in pairs if now.served == then.served and then.score > 0]
    same = len(pairs) - len(differing)
    worse = len(differing) - better
    return Comparison(solver, len(pairs), same, better, worse, served_ratio, float(np.mean(ratios or [1.0])))


def check(path: Path = RECORDED, solvers: Sequence[str] = ()) -> list[Comparison]:
    recorded = read_record(path)
    chosen = list(cases(solvers))
    if lacking := [case.name for case in chosen if case.name not in recorded]:
        raise InputError(f"{path}: it has no record of {lacking[0]}")
    outcomes = solve(chosen)
    return [
        compare(solver, [(outcomes[case.name], recorded[case.name]) for case in chosen if case.solver == solver])
        for solver in dict.fromkeys(case.solver for case in chosen)
    ]
