"""Playing, solving and scoring slots. `beamroom` exports these functions."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal, Unpack

import numpy as np

from beamroom.api.options import SolverOptions, settings_from
from beamroom.api.reports import LinkReport, RunReport, ScoreReport, SolvedWith, SolveReport, Violation
from beamroom.common import interrupts, progress
from beamroom.common.errors import InputError
from beamroom.common.outputs import claim
from beamroom.io.foreign import reading_notes
from beamroom.io.problems import count_problems, read_problems, read_standard, read_truths, refuse_stored_overlap
from beamroom.io.solutions import read_solutions
from beamroom.io.sources import Source, open_scene
from beamroom.io.viewings import read_viewings
from beamroom.io.writer import AUTO_CHANNEL_BYTES, RESULT, channel_bytes, writing_result
from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.link_budget.serving import station_of
from beamroom.model.constraints import violations
from beamroom.model.evaluate import Metrics, evaluate
from beamroom.model.problem import Problem, Solution, without_irs
from beamroom.model.validation import checked
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario import limits
from beamroom.scenario.standard_files import IDEAL
from beamroom.scenario.standards import AirInterface
from beamroom.simulation.frames import Frame, problem_of, simulate, simulate_all, solver_notes
from beamroom.simulation.radios import default_scheme_of, is_what_if, standard_of, what_if_notes
from beamroom.simulation.scene import Scene, with_room
from beamroom.simulation.summary import Summary
from beamroom.simulation.viewing import viewing_of
from beamroom.solvers.paper import AO, ao
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.settings import Settings, objective_of
from beamroom.solvers.solving import device_notes, solve_all, solve_problem, start_afresh
from beamroom.solvers.sum_rate import on_own_ladder, with_standard_ladder
from beamroom.solvers.variants import with_margin

_DEFAULT_SLOTS = 100


def _whole(name: str, value: int, least: int) -> int:
    if not (least <= value <= limits.MAX_SLOTS and value == int(value)):
        raise InputError(f"{name}: must be from {least} to {limits.MAX_SLOTS:,} and whole, not {value}")
    return int(value)


def slot_count(scene: Scene, slots: int | None) -> int:
    return min(_DEFAULT_SLOTS, scene.slots) if slots is None else _whole("slots", slots, 1)


def play(
    source: Source = "arena", slots: int | None = None, *, workers: int | None = None, **options: Unpack[SolverOptions]
) -> Iterator[Frame]:
    """Solve the slots one after another."""
    scene = open_scene(source)
    outcomes = simulate_all(scene, range(slot_count(scene, slots)), settings_from(options, standard_of(scene)), workers)
    return (frame for frame, _ in outcomes)


def part_notes(scene: Scene, slots: int) -> list[str]:
    if not scene.recording or slots >= scene.slots:
        return []
    played = slots * scene.video.slot_s
    whole = scene.time_s(scene.slots - 1)
    return [f"This is the first {played:.4g} s of {whole:.4g} s of head traces; --slots {scene.slots} plays them all."]


def _described(settings: Settings, summary: Summary, standard: AirInterface | None) -> SolvedWith:
    return SolvedWith(
        solver=settings.solver_label,
        scheme=settings.scheme,
        objective=settings.objective,
        effort=settings.effort,
        device=summary.ran_on,
        phases=settings.phases,
        standard=standard.name if standard else IDEAL,
        what_if=is_what_if(standard, settings.scheme),
    )


def consume[Outcome](outcomes: Iterator[Outcome], total: int, take: Callable[[Outcome], None]) -> bool:
    """Take each slot's outcome, and return whether Ctrl-C ended the work. The slots that are finished are kept."""
    done = 0
    started = time.perf_counter()

    def within_slot(news: progress.Progress) -> progress.Progress:
        return news._replace(fraction=(done + news.fraction) / total, doing=f"Slot {done + 1} of {total}, {news.doing}")

    try:
        with interrupts.remembered(), closing(outcomes):  # type: ignore[type-var]
            while True:
                with progress.listening(progress.reworded(within_slot)):
                    outcome = next(outcomes, None)
                if outcome is None:
                    break
                with interrupts.put_off():  # or the summary and the file could differ by a slot
                    take(outcome)
                    done += 1
                doing = f"{done:,} of {total:,} slots"
                progress.report(progress.Progress.since(started, done, total - done, done / total, doing))
    except KeyboardInterrupt:
        if not done:
            raise
        interrupts.settle()
    return done < total


def run(
    source: Source = "arena",
    slots: int | None = None,
    *,
    out: str | Path | None = None,
    channels: Literal["auto", "yes", "no"] = "auto",
    workers: int | None = None,
    force: bool = False,
    **options: Unpack[SolverOptions],
) -> RunReport:
    """Solve a scenario's slots, write them to `out` if it is given, and return the summary figures."""
    scene = open_scene(source)
    settings = settings_from(options, standard_of(scene))
    summary = Summary()
    is_default_length = slots is None
    slots = slot_count(scene, slots)
    if out:
        claim(Path(out), RESULT, [scene.origin.file], force)
    if channels not in ("auto", "yes", "no"):
        raise InputError(f"channels: {channels!r} is not one of auto, yes, no")
    notes = scene.notes(slots - 1) + solver_notes(scene, settings)
    size = channel_bytes(scene, slots)
    if is_default_length:
        notes += part_notes(scene, slots)
    keep = channels == "yes" or (channels == "auto" and size <= AUTO_CHANNEL_BYTES)
    if out and channels == "auto" and not keep:
        notes.append(f"The channels ({size / 1e6:,.0f} MB) are left out; the scenario and poses rebuild them.")
    with ExitStack() as stack:
        writer = stack.enter_context(writing_result(Path(out), settings, keep)) if out else None
        if writer and out:
            writer.describe(scene, Path(out).parent)

        def take(outcome: tuple[Frame, Problem]) -> None:
            frame, problem = outcome
            summary.add(problem, frame.solution, frame.metrics, viewing_of(frame))
            if writer:
                writer.add_frame(frame, problem)

        interrupted = consume(simulate_all(scene, range(slots), settings, workers), slots, take)
    return {
        **summary.figures(),
        **_described(settings, summary, standard_of(scene)),
        "channel_model": scene.scenario.radio.model,
        "audience": scene.audience_label,
        "notes": notes + device_notes(settings, summary.ran_on),
        "airtime": scene.scenario.airtime,
        "interrupted": interrupted,
    }


def solve(problem: Problem, **options: Unpack[SolverOptions]) -> Solution:
    """Solve one slot on your own channels."""
    problem = checked(problem)
    settings = settings_from(options, problem.standard)
    start_afresh(settings)
    return solve_problem(problem, settings)


def ao_iterations(problem: Problem, **options: Unpack[SolverOptions]) -> Iterator[Solution]:
    """Each iterate of `ao` from its first start, in one turn and rounded down.

    One that misses the lowest bitrate serves nobody.
    """
    if problem.standard:
        raise InputError("ao_iterations takes a problem of the ideal radio")
    settings = replace(settings_from(options, None), solver=AO.name)
    started = time.perf_counter()
    if settings.scheme not in ("rs", "unicast") or settings.phases != "optimised":
        raise InputError("ao_iterations takes the schemes rs and unicast, with optimised phases")
    problem = with_margin(replace(checked(problem), turns=1))
    if problem.subbands > 1:
        raise InputError("ao_iterations takes a problem of one sub-band; set radio.subbands = 1 in its scenario")
    warm_up(*AO.compiled_parts)
    objective = objective_of(settings)
    scaled = Scaled(problem if objective.rewards_bitrate else with_standard_ladder(problem))
    if not len(scaled.hopeful):
        return
    for descent in islice(ao.iterations(Slot(scaled, scaled.hopeful), settings), 1, None):
        found = finish(scaled.problem, ao.plan_at(descent, objective), settings.scheme, started)
        yield found if objective.rewards_bitrate else on_own_ladder(problem, found, started)


def _estimate_notes(problem: Problem, truth: Problem | None) -> list[str]:
    if problem.has_margin and truth is None:
        return ["These channels are estimates, and the true ones are not in the file, so the figures are as planned."]
    return []


def solve_file(
    path: str | Path,
    *,
    out: str | Path | None = None,
    phase_bits: int | None = None,
    workers: int | None = None,
    force: bool = False,
    **options: Unpack[SolverOptions],
) -> SolveReport:
    """Solve each problem in an HDF5, NPZ or MAT file from a cold start, and return the summary figures."""
    summary = Summary()
    slots = count_problems(path)
    standard = read_standard(path)
    settings = settings_from(options, standard)
    refuse_stored_overlap(path)
    notes = {*reading_notes(path), *what_if_notes(standard, settings.scheme)}
    viewings = read_viewings(path, slots)
    if out:
        claim(Path(out), RESULT, [Path(path)], force)

    def prepare(pair: tuple[Problem, Problem | None]) -> tuple[Problem, Problem | None]:
        problem, truth = pair
        if settings.phases == "off":
            problem = without_irs(problem)
            truth = truth and without_irs(truth)
        notes.update(_estimate_notes(problem, truth))
        if phase_bits is not None:
            problem = checked(replace(problem, phase_bits=np.array(phase_bits)))
        return problem, truth

    def scored(problem: Problem, truth: Problem | None, solution: Solution) -> tuple[Problem, Solution, Metrics]:
        return problem, solution, evaluate(problem, solution, truth)

    with ExitStack() as stack:
        problems = zip(
            stack.enter_context(closing(read_problems(path))),
            stack.enter_context(closing(read_truths(path))),
            strict=False,
        )
        writer = stack.enter_context(writing_result(Path(out), settings, channels=True)) if out else None

        def take(outcome: tuple[Problem, Solution, Metrics]) -> None:
            summary.add(*outcome, next(viewings))
            if writer:
                writer.add(*outcome)

        interrupted = consume(solve_all(problems, prepare, scored, settings, workers), slots, take)
    notes.update(device_notes(settings, summary.ran_on))
    return {
        **summary.figures(),
        **_described(settings, summary, standard),
        "notes": sorted(notes),
        "interrupted": interrupted,
    }


def score(problems: str | Path, solution: str | Path | None = None) -> ScoreReport:
    """Check stored solutions against their problems. The figures count only the tiles that arrive."""
    summary = Summary()
    slots = count_problems(problems)
    viewings = read_viewings(problems, slots)
    broken: dict[str, Violation] = {}
    with (
        closing(read_problems(problems)) as asked,
        closing(read_solutions(solution or problems, asked, slots)) as pairs,
        closing(read_truths(problems)) as truths,
    ):
        for slot, ((problem, found), truth) in enumerate(zip(pairs, truths, strict=False)):
            progress.checkpoint()
            summary.add(problem, found, evaluate(problem, found, truth), next(viewings))
            for name, detail in violations(problem, found):
                first = Violation(constraint=name, first=f"slot {slot}: {detail}", slots=[])
                broken.setdefault(name, first)["slots"].append(slot)
    return {
        "feasible": not broken,
        "violations": list(broken.values()),
        "scheme": found.scheme,
        **summary.figures(),
        "notes": reading_notes(problems)
        + _estimate_notes(problem, truth)
        + what_if_notes(problem.standard, found.scheme),
    }


def problem_at(source: Source = "arena", slot: int = 0) -> Problem:
    """One slot's channels and tile requests, as a solver is given them."""
    return problem_of(open_scene(source), _whole("slot", slot, 0))


def _link_of(frame: Frame, user: int) -> LinkReport:
    def finite(by_user_db: np.ndarray) -> float | None:
        return float(by_user_db[user]) if math.isfinite(by_user_db[user]) else None

    network = frame.links.network
    station = station_of(frame, user)
    return LinkReport(
        position_m=frame.poses.head_m[user].tolist(),
        gaze_deg=frame.poses.gaze_deg[user].tolist(),
        direct_db=finite(frame.links.direct_db),
        walls_db=finite(frame.links.walls_db),
        irs_db=finite(frame.links.irs_db),
        shadow_db=finite(frame.links.shadow_db),
        head_db=finite(frame.links.head_db),
        irs_gain_db=finite(frame.links.irs_gain_db),
        snr_db=finite(frame.snr_db),
        station=station,
        channel=int(network.channel[station]) if network else with_room(frame.scene).scenario.stations[0].channel or 1,
        airtime=float(network.airtime[station]) if network else 1.0,
        in_handover=bool(network and network.in_handover[user]),
        interference_db=10 * math.log10(1 + network.interference[user]) if network else 0.0,
        mcs=None if (mcs := frame.metrics.mcs) is None else int(mcs[user]),
        phy_mbps=None if (phy_mbps := frame.metrics.phy_mbps) is None else float(phy_mbps[user]),
        throughput_mbps=float(frame.metrics.supply_mbps[user]),
        limit=what_limits(frame, user),
        irs=what_the_irs_does(frame, user),
    )


def links(source: Source = "arena", slot: int = 0) -> list[LinkReport]:
    """Each user's link budget in dB, from one antenna, and what it means. None stands where there is no path."""
    scene = open_scene(source)
    frame = simulate(scene, _whole("slot", slot, 0), Settings(scheme=default_scheme_of(scene)))
    return [_link_of(frame, user) for user in range(frame.scene.size.users)]
