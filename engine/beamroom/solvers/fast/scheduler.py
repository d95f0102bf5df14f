"""The `fast` solver's answer to a problem with turns: a search for each scheme that might come out ahead."""

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem, Solution
from beamroom.model.schemes import SCHEMES, Scheme
from beamroom.solvers.fast.budgets import BUDGETS, Budget
from beamroom.solvers.fast.generation import Generation
from beamroom.solvers.scheduling.admission import hopeful_users
from beamroom.solvers.scheduling.delivered import Found, idle
from beamroom.solvers.settings import Settings, objective_of
from beamroom.solvers.variants import as_scheme


def searched(problem: Problem, scheme: Scheme, objective: Objective, budget: Budget) -> Found:
    """One scheme's own search."""
    users = hopeful_users(problem, SCHEMES[scheme])
    if not len(users):
        return idle(problem, scheme)
    return Generation(problem, users, SCHEMES[scheme], objective, budget).solve()


def _is_noum_already(problem: Problem) -> bool:
    """Whether every tile has one viewer or all of them, so that rs can do nothing that noum cannot."""
    viewers = problem.requests.sum(0)
    return bool(((viewers <= 1) | (viewers == problem.requests.any(1).sum())).all())


def _nested(problem: Problem, scheme: Scheme, objective: Objective, budget: Budget) -> Found:
    """A local search may find less than that of a narrower scheme, so those run too unless its lead is clear."""
    narrower = SCHEMES[scheme].contains
    if scheme == "rs" and _is_noum_already(problem):
        best = _nested(problem, "noum", objective, budget)
        narrower = tuple(each for each in narrower if each != "noum")
    else:
        best = searched(problem, scheme, objective, budget)
    is_at_top = (best.solution.bitrate_mbps[problem.requests] == problem.bitrates_mbps[-1]).all()
    if not (is_at_top and objective.rewards_bitrate):
        rivals = [
            _nested(problem, each, objective, budget) for each in narrower if best.leads[each] < budget.clear_lead
        ]
        best = max(best, *rivals, key=lambda found: objective.rank(found.figures)) if rivals else best
    return best._replace(solution=as_scheme(best.solution, scheme))


def solve(problem: Problem, settings: Settings) -> Solution:
    objective = objective_of(settings)
    found = _nested(problem, settings.scheme, objective, BUDGETS[settings.effort])
    if settings.effort == "thorough":
        live = _nested(problem, settings.scheme, objective, BUDGETS["live"])
        found = max(found, live, key=lambda each: objective.rank(each.figures))
    return found.solution
