"""Solving on the chosen device: one problem, or a stream of them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

from beamroom.simulation.batch import in_order
from beamroom.slot.problem import Problem, Solution
from beamroom.solvers import fast
from beamroom.solvers.settings import Settings

Task = TypeVar("Task")
Context = TypeVar("Context")
Outcome = TypeVar("Outcome")
_GPU_SLOTS, _GPU_BYTES = 1024, 1_000_000_000  # of one batch, and of its channels


def solve_problem(problem: Problem, settings: Settings, checkpoint: Callable[[], None] = lambda: None) -> Solution:
    if settings.runs_on == "cpu":
        return fast.solve(problem, settings, checkpoint)
    from beamroom.solvers import batched

    return batched.solve_together([problem], settings, batched.cuda_device(), checkpoint)[0]


def solve_all(
    tasks: Iterable[Task],
    prepare: Callable[[Task], tuple[Problem, Context]],
    conclude: Callable[[Problem, Context, Solution], Outcome],
    settings: Settings,
    workers: int | None,
) -> Iterator[Outcome]:
    """Prepare, solve and conclude each task, in order and on every core."""
    if settings.runs_on == "cpu":

        def whole(task: Task) -> Outcome:
            problem, context = prepare(task)
            return conclude(problem, context, fast.solve(problem, settings))

        yield from in_order(whole, tasks, workers)
        return
    from beamroom.solvers import batched

    device, spread, remaining = batched.cuda_device(), partial(in_order, workers=workers), iter(tasks)
    for task in remaining:
        batch = [prepare(task)]
        slot_bytes = batch[0][0].irs_user.nbytes + batch[0][0].bs_irs.nbytes + 1
        batch += in_order(prepare, islice(remaining, min(_GPU_SLOTS - 1, _GPU_BYTES // slot_bytes)), workers)
        solutions = batched.solve_together([problem for problem, _ in batch], settings, device, spread=spread)
        yield from in_order(lambda pair: conclude(*pair[0], pair[1]), zip(batch, solutions, strict=True), workers)
