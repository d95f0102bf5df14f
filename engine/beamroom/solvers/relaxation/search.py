"""The form that every solver has: a generator, which yields each round of climbing to its caller.

So one loop can climb those rounds on the CPU, and another can gather them from many slots into one batch for a GPU.
A solver that has no use for the kernel yields nothing.
"""

from collections.abc import Callable, Generator

from beamroom.common import progress
from beamroom.model.problem import Problem, Solution
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.slot import Plan
from beamroom.solvers.settings import Settings

Round = tuple[list[Descent], Stage]  # the caller takes each descent through the stage
Planning = Generator[Round, None, Plan | None]
Solving = Generator[Round, None, Solution]
Searcher = Callable[[Problem, Settings], Solving]  # starts the search of one problem


def advance(search: Solving) -> Round | Solution:
    try:
        return next(search)
    except StopIteration as end:
        return end.value


def on_cpu(search: Solving) -> Solution:
    while not isinstance(step := advance(search), Solution):
        for descent in step[0]:
            progress.checkpoint()
            descent.climb(step[1])
    return step


def in_one_go(solve: Callable[[Problem, Settings], Solution]) -> Searcher:
    def searcher(problem: Problem, settings: Settings) -> Solving:
        yield from ()
        return solve(problem, settings)

    return searcher
