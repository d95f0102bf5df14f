"""The `fast` solver's answer to a problem with turns: a search for each scheme that might come out ahead."""

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem, Solution
from beamroom.model.schemes import SCHEMES, Scheme
from beamroom.solvers.fast.budgets import BUDGETS, Budget
from beamroom.solvers.fast.generation import FEW_TURNS, Generation
from beamroom.solvers.scheduling.admission import hopeful_users, most_turns
from beamroom.solvers.scheduling.delivered import Found, best_found, cannot_gain, idle
from beamroom.solvers.scheduling.search import CROWD
from beamroom.solvers.settings import Settings, objective_of
from beamroom.solvers.variants import as_scheme

_SMALL = 5  # users times sub-bands
_MOSTLY = 0.8  # of the window, in one turn


def searched(problem: Problem, scheme: Scheme, objective: Objective, budget: Budget) -> Found:
    """One scheme's own search. Where turns may add little, the paper's single turn gets a search of its own."""
    rules = SCHEMES[scheme]
    users = hopeful_users(problem, rules)
    if not len(users):
        return idle(problem, scheme)
    limit = most_turns(problem)
    found = Generation(problem, users, rules, objective, budget, limit).solve()
    if limit == 1 or rules.most_private == 1 or budget.is_hasty or cannot_gain(problem, objective, found):
        return found
    assert found.solution.turn_share is not None
    if limit <= FEW_TURNS or _is_small(problem) or found.solution.turn_share.max() > _MOSTLY:
        return best_found(objective, found, Generation(problem, users, rules, objective, budget, 1).solve())
    return found


def _is_small(problem: Problem) -> bool:
    """Whether every rival is worth a search. They are then cheap, and one rung is a large part of the result."""
    return problem.users * problem.subbands <= _SMALL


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
    if not (budget.is_hasty or cannot_gain(problem, objective, best)):
        clear_lead = budget.clear_lead / (5 if problem.users > CROWD and budget.clear_lead < 1 else 1)
        for each in narrower:
            if best.leads[each] < clear_lead or _is_small(problem):
                best = best_found(objective, best, _nested(problem, each, objective, budget))
    return best._replace(solution=as_scheme(best.solution, scheme))


def solve(problem: Problem, settings: Settings) -> Solution:
    objective = objective_of(settings)
    found = _nested(problem, settings.scheme, objective, BUDGETS[settings.effort])
    if settings.effort == "thorough":
        live = _nested(problem, settings.scheme, objective, BUDGETS["live"])
        found = best_found(objective, found, live)
    return found.solution
