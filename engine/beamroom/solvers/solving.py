"""Solvers by name, on the chosen device: for one problem, or a stream of them."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from beamroom.common import jobs, progress
from beamroom.common.errors import InputError
from beamroom.common.threads import in_order
from beamroom.model.problem import Problem, Solution
from beamroom.scenario import limits
from beamroom.simulation.warm_up import warm_up
from beamroom.solvers import variants
from beamroom.solvers.fast import race as fast
from beamroom.solvers.nesting import nested
from beamroom.solvers.relaxation.search import Solver, Solving, in_one_go, on_cpu
from beamroom.solvers.settings import Settings
from beamroom.solvers.sum_rate import ladder_blind

Task = TypeVar("Task")
Context = TypeVar("Context")
Outcome = TypeVar("Outcome")
_GPU_SLOTS, _GPU_BYTES = 1024, 1_000_000_000  # of one batch, and of its channels


def named(settings: Settings) -> Solver:
    """The solver, for plain problems. Its module, and a user's file, load here."""
    if settings.is_stored:
        raise InputError(f"{settings.solver}: a file's own solver is never run by itself; choose a solver to go on")
    if settings.own_code:
        from beamroom.solvers.user import own

        return in_one_go(own.load(*settings.own_code))
    return ladder_blind(_built_in(settings))


def _built_in(settings: Settings) -> Solver:
    if settings.solver == "fast":
        return fast.rounds
    if settings.is_policy:
        from beamroom.solvers.policies import policy

        return variants.quantising(in_one_go(policy.load(settings.solver, settings.runs_on).solve))
    if settings.solver == "ao-sdr":
        from beamroom.solvers.paper import sdr

        return variants.quantising(in_one_go(sdr.solve))
    from beamroom.solvers.paper import ao

    return variants.quantising(ao.rounds)


def _search(solver: Solver, problem: Problem, settings: Settings) -> Solving:
    started, solver = time.perf_counter(), nested(solver, settings)
    if settings.phases == "off":
        solver = variants.with_irs_off(solver)
    elif settings.phases == "random":
        solver = variants.at_phases(solver, variants.random_phases(problem))
    solution = yield from solver(variants.with_margin(problem), settings)
    return replace(solution, solve_seconds=time.perf_counter() - started)


def check_size(elements: int, settings: Settings) -> None:
    if settings.solver == "ao-sdr" and settings.phases == "optimised" and elements > limits.MAX_SDR_ELEMENTS:
        raise InputError(
            f"ao-sdr takes at most {limits.MAX_SDR_ELEMENTS} elements, and this has {elements:,}; "
            "use a smaller panel, such as that of the `paper` scenario"
        )


def _solve_after_loading(task: tuple[Problem, Settings]) -> Solution:
    warm_up(task[1])
    return solve_problem(*task)


def solve_problem(problem: Problem, settings: Settings) -> Solution:
    check_size(len(problem.bs_irs), settings)
    if settings.solver == "ao-sdr" and not jobs.in_a_job():  # its steps take too long to wait for
        progress.report(progress.Progress(0, "ao-sdr: starting"))
        return jobs.run_apart(_solve_after_loading, (problem, settings))
    search = _search(named(settings), problem, settings)
    if settings.runs_on == "cpu":
        return on_cpu(search)
    from beamroom.solvers.relaxation import batched

    return batched.solve_together([search], batched.cuda_device())[0]


def solve_all(
    tasks: Iterable[Task],
    prepare: Callable[[Task], tuple[Problem, Context]],
    conclude: Callable[[Problem, Context, Solution], Outcome],
    settings: Settings,
    workers: int | None,
) -> Iterator[Outcome]:
    """Prepare, solve and conclude each task, in order. The kernel's solvers use every core."""
    if settings.solver not in ("fast", "ao"):  # they hold the GIL, or may not be safe on threads
        workers = workers or 1
    if settings.runs_on == "cpu" or settings.is_policy:

        def whole(task: Task) -> Outcome:
            problem, context = prepare(task)
            return conclude(problem, context, solve_problem(problem, settings))

        yield from in_order(whole, tasks, workers)
        return
    from beamroom.solvers.relaxation import batched

    device, spread, remaining = batched.cuda_device(), partial(in_order, workers=workers), iter(tasks)
    for task in remaining:
        batch = [prepare(task)]
        slot_bytes = batch[0][0].irs_user.nbytes + batch[0][0].bs_irs.nbytes + 1
        batch += in_order(prepare, islice(remaining, min(_GPU_SLOTS - 1, _GPU_BYTES // slot_bytes)), workers)
        searches = [_search(named(settings), problem, settings) for problem, _ in batch]
        solutions = batched.solve_together(searches, device, spread=spread)
        yield from in_order(lambda pair: conclude(*pair[0], pair[1]), zip(batch, solutions, strict=True), workers)
