"""Climbing on a torch device: the same kernel source, with the starts of many slots climbing as one batch."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.model.problem import Solution
from beamroom.solvers.relaxation.blocks import alternate
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.kernel import Goal, Model, State
from beamroom.solvers.relaxation.lbfgs import climb
from beamroom.solvers.relaxation.search import Solving, advance

_BATCH_ELEMENTS = 60_000_000  # channel entries on the device at once, to bound its memory
_BY_GROUP = {"tiles", "group_size", "scale", "floor"}  # fields whose last axis ends with the groups of tiles


def cuda_device() -> str:
    if not torch.cuda.is_available():
        cause = "PyTorch finds no NVIDIA GPU or driver" if torch.version.cuda else "this PyTorch is a CPU-only build"
        raise InputError(f"device: CUDA is not available, because {cause}; use cpu or auto")
    return "cuda"


def stacked(arrays: list[np.ndarray], ragged: bool, device: str) -> torch.Tensor:
    """Slots differ in their number of groups. Empty groups pad them out, and change no value or gradient."""
    if not ragged:
        return torch.from_numpy(np.stack(arrays)).to(device)
    stack = np.zeros((len(arrays), *arrays[0].shape[:-1], max(array.shape[-1] for array in arrays)), arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[..., : array.shape[-1]] = array
    return torch.from_numpy(stack).to(device)


def together(records: Sequence[Any], device: str) -> tuple[Any, Any]:
    """One Model or Goal for a whole batch, and for each of its fields the axis that `vmap` runs over."""
    fields = [
        stacked(list(values), name in _BY_GROUP, device) if isinstance(values[0], np.ndarray) else values[0]
        for name, values in zip(records[0]._fields, zip(*records, strict=True), strict=True)
    ]
    kind = type(records[0])
    return kind(*fields), kind(*(0 if isinstance(field, torch.Tensor) else None for field in fields))


def climb_tensors(descents: list[Descent], goals: list[Goal], stage: Stage, device: str) -> tuple[Any, Any, State]:
    model, model_axes = together([descent.model for descent in descents], device)
    goal, goal_axes = together(goals, device)
    points = stacked([descent.point for descent in descents], True, device)

    def one(model: Model, goal: Goal, point: torch.Tensor) -> tuple[Any, Any, State]:
        return (alternate if stage.alternating else climb)(
            torch, model, goal, point, stage.steps, descents[0].first_step
        )

    with torch.no_grad():
        return torch.vmap(one, in_dims=(model_axes, goal_axes, 0))(model, goal, points)


def climb_together(work: Iterable[tuple[Descent, Stage]], device: str) -> None:
    """Descents share a batch when their shapes and scalar settings agree."""
    batches: dict[tuple, list[tuple[Descent, Goal]]] = defaultdict(list)
    for descent, stage in work:
        model = descent.model
        goal = descent.goal(stage)
        scalars = [field for field in (*model, *goal) if not isinstance(field, np.ndarray)]
        batches[stage, model.direct.shape, model.outgoing.shape, descent.first_step, *scalars].append((descent, goal))
    for (stage, (users, antennas), (_, _, elements), *_), members in batches.items():
        size = max(_BATCH_ELEMENTS // ((users + antennas) * (elements + users + antennas)), 1)
        for first in range(0, len(members), size):
            descents, goals = map(list, zip(*members[first : first + size], strict=True))
            points, values, states = climb_tensors(descents, goals, stage, device)
            fetched = (tensor.cpu().numpy() for tensor in (points, values, *states))
            for descent, goal, point, value, beams, common, bitrate, pull, worth in zip(
                descents, goals, *fetched, strict=True
            ):
                groups = len(descent.model.group_size)
                state = State(beams.copy(), common[:groups].copy(), bitrate[:, :groups], pull, worth[:, :groups])
                descent.arrive(goal, point[: len(descent.point)].astype(np.float32), float(value), state)


def solve_together(
    solving: Sequence[Solving],
    device: str,
    spread: Callable[..., Iterable] = map,
) -> list[Solution]:
    """The races run on `device`, and all between them on the CPU, through `spread`, which may be a parallel map.

    Each solution's time is the batch's, divided by the number of slots.
    """
    started = time.perf_counter()
    searches = dict(enumerate(solving))
    solutions = {}
    while searches:
        work = []
        for index, step in list(zip(searches, spread(advance, searches.values()), strict=True)):
            if isinstance(step, Solution):
                solutions[index] = step
                del searches[index]
            else:
                work += [(descent, step[1]) for descent in step[0]]
        progress.checkpoint()
        climb_together(work, device)
    seconds = (time.perf_counter() - started) / len(solving)
    return [replace(solutions[index], solve_seconds=seconds) for index in range(len(solving))]
