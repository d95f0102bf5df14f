"""The evaluator and the constraints as users call them. Those trust the arrays that they get, so these check first."""

import numpy as np

from beamroom.model import channel, constraints
from beamroom.model import evaluate as trusting
from beamroom.model.constraints import Violation, solution_array, well_formed
from beamroom.model.problem import Problem, Solution, as_solved
from beamroom.model.validation import ARRAYS, check_shapes, checked


def effective_channel(problem: Problem, phases: np.ndarray) -> np.ndarray:
    """H (5) for one turn's phases, of shape (N, Nt), or (B, N, Nt) with several sub-bands."""
    check_shapes({name: np.shape(getattr(problem, name)) for name in ARRAYS})
    return channel.effective_channel(problem, solution_array(problem, "phases", phases))


def evaluate(problem: Problem, solution: Solution, truth: Problem | None = None) -> trusting.Metrics:
    """What a solution delivers. A tile whose bits do not all arrive in the window is lost.

    A solution found with phases="off" is scored without the IRS.
    truth: the real channels, where `problem` holds estimates.
    """
    problem = as_solved(checked(problem), solution)
    if truth is not None:
        truth = as_solved(checked(truth), solution)
    return trusting.evaluate(problem, well_formed(problem, solution), truth)


def violations(problem: Problem, solution: Solution) -> list[Violation]:
    """The constraints that a solution breaks, each with its first case."""
    return constraints.violations(checked(problem), solution)
