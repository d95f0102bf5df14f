"""The search for a problem that has a standard."""

from dataclasses import replace

from beamroom.model.problem import Problem
from beamroom.model.schedule import schedule_of
from beamroom.model.schemes import SCHEMES
from beamroom.solvers.relaxation.search import Searcher, Solving
from beamroom.solvers.scheduling.delivered import best_found, cannot_gain, idle
from beamroom.solvers.settings import Settings, objective_of, solver_of
from beamroom.solvers.standards.groups import GroupSearch, with_axis_of_turns
from beamroom.solvers.standards.refitting import candidates, refitted, smooth_fit
from beamroom.solvers.variants import as_scheme


def on_true_rates(searcher: Searcher) -> Searcher:
    """`searcher`, which takes ideal problems, for one that has a standard and no margin on the noise.

    Its turns always have a rival in which each user is served alone. For a solver that schedules, the rival has groups
    too, and is all that is needed unless there is a common stream or the effort is thorough.
    """

    def solve(problem: Problem, settings: Settings) -> Solving:
        scheme, objective = SCHEMES[settings.scheme], objective_of(settings)
        best = idle(with_axis_of_turns(problem), settings.scheme)
        if not problem.requests.any():
            return best.solution
        search = GroupSearch(problem, objective)
        schedules = solver_of(settings).schedule is not None
        if scheme.most_private is None and schedules:
            best = search.grouped(is_hasty=settings.effort == "preview")
        elif scheme.most_private != 0:
            best = search.singly()
        could_gain = scheme.has_common or (scheme.most_private is None and settings.effort == "thorough")
        if not search.alone_mbps.any() or (schedules and (not could_gain or cannot_gain(problem, objective, best))):
            return as_scheme(best.solution, settings.scheme)
        smooth = yield from searcher(smooth_fit(problem), settings)
        turns = candidates(search.beamformer, schedule_of(smooth, problem.requests), search.alone.schedule, scheme)
        best = best_found(objective, refitted(search.beamformer, turns, scheme, objective), best)
        return replace(as_scheme(best.solution, settings.scheme), progress=smooth.progress, lifted=smooth.lifted)

    return solve
