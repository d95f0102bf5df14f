import numpy as np
import pytest
import torch
from scipy.optimize import minimize

from beamroom.numeric.trigonometry import cosine_and_sine, rough_angle
from beamroom.solvers.relaxation.descent import Stage
from beamroom.solvers.relaxation.kernel import objective
from beamroom.solvers.relaxation.lbfgs import climb, climb_on_cpu
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.relaxation.starts import begin
from support import random_problem

SHAPES = [(4, 4, 16), (5, 3, 7), (2, 5, 0), (1, 1, 3), (3, 3, 1500)]


def somewhere(seed, users, antennas, elements, common=True):
    """A model, a goal in which every term is active, and a point away from any optimum."""
    problem = random_problem(seed, users, antennas, elements)
    descent = begin(Slot(Scaled(problem), np.arange(users)), common)
    random = np.random.default_rng(seed)
    descent.rate_weight, descent.pull = 0.1, random.uniform(0.2, 1, users)
    descent.target = descent.target + random.uniform(0, 6, descent.target.shape)
    descent.free = np.arange(users) != 1
    point = descent.point + 0.3 * random.normal(size=len(descent.point)).astype(np.float32)
    return descent.model, descent.goal(Stage(0, 1.5, 5.0)), point


def in_torch(fields):
    def convert(value):
        if not isinstance(value, np.ndarray):
            return value
        return torch.from_numpy(value.astype(np.result_type(value, float)))

    return type(fields)(*map(convert, fields))


@pytest.mark.parametrize("common", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_gradient_matches_autograd(seed, shape, common):
    model, goal, point = somewhere(seed, *shape, common)
    variables = torch.tensor(point, dtype=torch.float64, requires_grad=True)
    value, by_hand, _ = objective(torch, in_torch(model), in_torch(goal), variables)
    (automatic,) = torch.autograd.grad(value, variables)
    assert automatic.abs().max() > 1e-3 or shape[0] == 1
    np.testing.assert_allclose(by_hand.detach(), automatic, rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("shape", SHAPES)
def test_compiled_numpy_and_torch_take_the_same_steps(shape):
    model, goal, point = somewhere(1, *shape)
    compiled = climb_on_cpu(tuple(model), tuple(goal), point, 4, 0.3)
    plain = climb(np, model, goal, point.astype(float), 4, 0.3)
    tensors = climb(torch, in_torch(model), in_torch(goal), torch.tensor(point, dtype=torch.float64), 4, 0.3)
    assert compiled[1] > objective(np, model, goal, point)[0]
    for other in (plain, tensors):
        assert float(other[1]) == pytest.approx(compiled[1], rel=1e-4)
        np.testing.assert_allclose(np.asarray(other[0]), compiled[0], atol=2e-3)


def test_climb_reaches_what_scipy_does():
    model, goal, point = somewhere(0, 3, 4, 0, common=False)

    def downhill(x):
        value, gradient, _ = objective(np, model, goal, x)
        return -value, -gradient

    reference = -minimize(downhill, point.astype(float), jac=True, method="L-BFGS-B").fun
    assert climb_on_cpu(tuple(model), tuple(goal), point, 200, 0.3)[1] == pytest.approx(reference, rel=1e-3)


def test_a_point_that_is_not_finite_does_not_hang_or_raise():
    model, goal, point = somewhere(0, 4, 4, 16)
    assert np.isnan(climb_on_cpu(tuple(model), tuple(goal), point * np.float32("nan"), 5, 0.3)[1])


def test_polynomial_trigonometry():
    turns = np.random.default_rng(0).uniform(-5000, 5000, 500)
    found = np.array([cosine_and_sine(turn) for turn in turns])
    np.testing.assert_allclose(found[:, 0] + 1j * found[:, 1], np.exp(2j * np.pi * turns), atol=1e-6)
    angles = np.linspace(-3.14, 3.14, 200)
    np.testing.assert_allclose([rough_angle(np.cos(a), np.sin(a)) for a in angles], angles, atol=0.02)
