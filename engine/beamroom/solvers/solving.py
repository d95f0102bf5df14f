"""Solving with the chosen solver, on the chosen device: one problem, or a stream of them."""

import pkgutil
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from beamroom.common import jobs, progress
from beamroom.common.errors import InputError
from beamroom.common.threads import in_order
from beamroom.model.problem import Problem, Solution
from beamroom.model.schemes import SCHEMES
from beamroom.numeric.warm_up import warm_up
from beamroom.solvers import variants
from beamroom.solvers.cells import solve_cells
from beamroom.solvers.lifting import lifted
from beamroom.solvers.nesting import nested
from beamroom.solvers.relaxation.search import Searcher, Solving, in_one_go, on_cpu
from beamroom.solvers.settings import Settings, objective_of, solver_of
from beamroom.solvers.standards.searching import on_true_rates
from beamroom.solvers.sum_rate import ladder_blind
from beamroom.solvers.user import own, own_code

_GPU_SLOTS = 1024  # in one batch
_GPU_BYTES = 1_000_000_000  # of one batch's channels


def load(settings: Settings) -> Searcher:
    """The solver's search for plain problems. Its compiled code, its module and a user's file all load here."""
    solver = solver_of(settings)
    if solver.is_stored:
        raise InputError(f"{settings.solver}: a file's own solver is never run by itself; choose a solver to go on")
    warm_up(*solver.compiled_parts)
    solve = pkgutil.resolve_name(solver.load)(settings)
    searcher = solve if solver.yields_rounds else in_one_go(solve)
    if not solver.knows_phase_bits:
        searcher = variants.quantising(searcher)
    return searcher if solver.is_own_code else ladder_blind(searcher)


def start_afresh(settings: Settings) -> None:
    """Begin a job. The user's own code is loaded anew, since what it read may have changed since the last one."""
    if solver_of(settings).is_own_code:
        own_code.forget()


def check_size(elements: int, settings: Settings) -> None:
    most = solver_of(settings).most_elements
    if most is not None and settings.phases == "optimised" and elements > most:
        raise InputError(
            f"{settings.solver_label} takes at most {most} elements, and this has {elements:,}; "
            "use a smaller panel, such as that of the `paper` scenario"
        )


def range_notes(settings: Settings, users: int, antennas: int, elements: int) -> list[str]:
    """Say if a trained solver is used outside the range that it was trained on."""
    sizes = {"users": users, "antennas": antennas, "elements": elements}
    outside = [
        f"{span[0]} to {span[-1]:,} {noun}, not {sizes[noun]:,}"
        for noun, span in solver_of(settings).trained_on.items()
        if sizes[noun] not in span
    ]
    if not outside:
        return []
    return [f"Outside the policy's range: it was trained on {', and '.join(outside)}. Its answers are still feasible."]


def device_notes(settings: Settings, ran_on: str) -> list[str]:
    if ran_on == settings.runs_on:
        return []
    return [f"This ran on the CPU: {settings.solver_label} takes only the paper's problem to CUDA."]


def _is_the_papers(problem: Problem, settings: Settings) -> bool:
    """Whether it has one turn and one band, no cap, and one of the paper's schemes and objectives."""
    has_any_beams = SCHEMES[settings.scheme].most_private is None
    is_capped = problem.rate_cap or problem.standard
    return problem.is_plain and not is_capped and has_any_beams and not objective_of(settings).fairness


def _schedules(problem: Problem, settings: Settings) -> bool:
    """Whether the solver's own `schedule` takes this problem. That runs on the CPU, whatever the settings ask."""
    return solver_of(settings).schedule is not None and not _is_the_papers(problem, settings)


def _device_for(problem: Problem, settings: Settings) -> str:
    return "cpu" if _schedules(problem, settings) else settings.runs_on


def _extended(searcher: Searcher, problem: Problem, settings: Settings) -> Searcher:
    """The search for this problem's turns and sub-bands, under the settings' scheme."""
    solver = solver_of(settings)
    if solver.schedule and _schedules(problem, settings):
        return in_one_go(pkgutil.resolve_name(solver.schedule))
    if solver.is_own_code and own.takes_turns(settings):
        return searcher
    return nested(searcher, settings) if problem.is_plain else lifted(searcher)


def _search(searcher: Searcher, problem: Problem, settings: Settings) -> Solving:
    """The timed search, with the scheme, the phases and the margin built in."""
    started = time.perf_counter()
    searcher = _extended(searcher, problem, settings)
    if problem.standard:
        searcher = on_true_rates(searcher)
    if solver_of(settings).schedule:
        searcher = variants.without_dead_elements(searcher)
    if settings.phases == "off":
        searcher = variants.with_irs_off(searcher)
    elif settings.phases == "random":
        searcher = variants.at_phases(searcher, variants.random_phases(problem))
    solution = yield from searcher(variants.with_margin(problem), settings)
    return replace(solution, solve_seconds=time.perf_counter() - started, ran_on=_device_for(problem, settings))


def solve_problem(problem: Problem, settings: Settings, workers: int = 1) -> Solution:
    """`workers` are threads for the cells of several stations, where the solver is safe on them."""
    if problem.network:
        started = time.perf_counter()
        is_safe = solver_of(settings).yields_rounds and settings.runs_on == "cpu"
        solution = solve_cells(solve_problem, problem, problem.network, settings, workers if is_safe else 1)
        return replace(solution, solve_seconds=time.perf_counter() - started)
    check_size(problem.elements, settings)
    if solver_of(settings).runs_apart and not jobs.in_a_job():
        progress.report(progress.Progress(0, f"{settings.solver_label}: starting"))
        return jobs.run_apart(partial(solve_problem, settings=settings), problem)
    search = _search(load(settings), problem, settings)
    if settings.runs_on == "cpu":
        return on_cpu(search)
    from beamroom.solvers.relaxation import batched

    return batched.solve_together([search], batched.cuda_device())[0]


def _one_by_one[Task, Context, Outcome](
    tasks: Iterable[Task],
    prepare: Callable[[Task], tuple[Problem, Context]],
    conclude: Callable[[Problem, Context, Solution], Outcome],
    settings: Settings,
    workers: int | None,
) -> Iterator[Outcome]:
    def whole(task: Task) -> Outcome:
        problem, context = prepare(task)
        return conclude(problem, context, solve_problem(problem, settings))

    return in_order(whole, tasks, workers)


def _in_gpu_batches[Task, Context, Outcome](
    tasks: Iterable[Task],
    prepare: Callable[[Task], tuple[Problem, Context]],
    conclude: Callable[[Problem, Context, Solution], Outcome],
    settings: Settings,
    workers: int | None,
) -> Iterator[Outcome]:
    from beamroom.solvers.relaxation import batched

    device = batched.cuda_device()
    searcher = load(settings)
    remaining = iter(tasks)
    for task in remaining:
        first, _ = prepared = prepare(task)
        if first.network or _device_for(first, settings) == "cpu":  # a job's problems are all of one kind
            yield from _one_by_one(chain([task], remaining), prepare, conclude, settings, workers)
            return
        slot_bytes = first.irs_user.nbytes + first.bs_irs.nbytes + 1
        more = min(_GPU_SLOTS - 1, _GPU_BYTES // slot_bytes)
        batch = [prepared, *in_order(prepare, islice(remaining, more), workers)]
        searches = [_search(searcher, problem, settings) for problem, _ in batch]
        solutions = batched.solve_together(searches, device, spread=partial(in_order, workers=workers))
        yield from in_order(lambda pair: conclude(*pair[0], pair[1]), zip(batch, solutions, strict=True), workers)


def solve_all[Task, Context, Outcome](
    tasks: Iterable[Task],
    prepare: Callable[[Task], tuple[Problem, Context]],
    conclude: Callable[[Problem, Context, Solution], Outcome],
    settings: Settings,
    workers: int | None,
) -> Iterator[Outcome]:
    """Prepare, solve and conclude each task, in order, as one job."""
    solver = solver_of(settings)
    start_afresh(settings)
    warm_up(*solver.compiled_parts)
    if solver.yields_rounds and settings.runs_on == "cuda":
        return _in_gpu_batches(tasks, prepare, conclude, settings, workers)
    if not solver.yields_rounds:  # it holds the GIL, or may not be safe on threads
        workers = workers or 1
    return _one_by_one(tasks, prepare, conclude, settings, workers)
