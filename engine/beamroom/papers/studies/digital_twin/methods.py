"""Every method on the same scenes. All are scored on the slots after the prompt."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from beamroom.common import progress
from beamroom.papers.studies.agents import act, layers_of
from beamroom.papers.studies.definition import HELD_OUT
from beamroom.papers.studies.digital_twin.channels import Slots, batches, draw_slots
from beamroom.papers.studies.digital_twin.decisions import Outcome, action_of, completed, joined, state_of
from beamroom.papers.studies.digital_twin.optimiser import heuristic, optimised
from beamroom.papers.studies.digital_twin.settings import System
from beamroom.papers.studies.digital_twin.transformer import DecisionTransformer, play
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model
from beamroom.solvers.policies.weights import restore

Method = Callable[[System, Slots, Outcome], Outcome]  # it is given the optimiser's outcome, for the prompt
_TOLERATED_LATE = 0.02  # of users
LEARNERS = ("pg-zfo", "df-wp", "rom")
LABELS = {
    "score": "Reward",
    "qoe": "Sum of QoE",
    "late": "Late",
    "latency_s": "Latency (s)",
    "resolution": "Resolution",
}


def _unprompted(decide: Callable[[System, Slots], Outcome]) -> Method:
    return lambda system, slots, _: decide(system, slots.during(slice(system.prompt_slots, None)))


def _uniform(*shape: int) -> Tensor:
    return 2 * torch.rand(shape, generator=torch.Generator().manual_seed(HELD_OUT)) - 1


def _copy_prompt(system: System, slots: Slots, taught: Outcome) -> Outcome:
    usual = action_of(taught)[:, : system.prompt_slots].mean(1, keepdim=True)
    return completed(
        system, slots.during(slice(system.prompt_slots, None)), usual.expand(-1, system.slots - system.prompt_slots, -1)
    )


def _no_ris(system: System, slots: Slots) -> Outcome:
    return optimised(system, slots._replace(reflected=0 * slots.reflected), slots.pointed)


def _random(system: System, slots: Slots) -> Outcome:
    return completed(system, slots, _uniform(*slots.weights.shape[:2], 2 * (system.elements + system.users)))


def rom(weights: Mapping[str, Tensor], system: System, slots: Slots) -> Outcome:
    return completed(system, slots, torch.as_tensor(act(layers_of(weights), state_of(system, slots).numpy())))


_FIXED: dict[str, Method] = {
    "optimiser": lambda system, _, taught: Outcome(*(part[:, system.prompt_slots :] for part in taught)),
    "copy-prompt": _copy_prompt,
    "heuristic": _unprompted(heuristic),
    "pointed-phases": _unprompted(lambda system, slots: optimised(system, slots, slots.pointed)),
    "random-phases": _unprompted(
        lambda system, slots: optimised(system, slots, torch.pi * _uniform(*slots.pointed.shape))
    ),
    "no-ris": _unprompted(_no_ris),
    "random": _unprompted(_random),
}
METHODS = ("optimiser", *LEARNERS, *list(_FIXED)[1:])


def misfit(system: System, model: Model) -> str:
    """Say why the learners cannot be used on this system, or nothing if they can."""
    trained = model.system
    if trained.users == system.users and trained.elements == system.elements:
        return ""
    return f"The learners are left out: they were trained for {trained.users} users and {trained.elements} elements."


def methods_named(name: str, model: Model) -> list[Method]:
    """The method of that name, once for each seed that it was trained from."""
    if name not in LEARNERS:
        return [_FIXED[name]]
    if name == "rom":
        return [_unprompted(partial(rom, weights)) for weights in model.weights(name)]
    networks = [DecisionTransformer(model.system, model.recipe, name == "pg-zfo") for _ in model.seeds]
    for network, weights in zip(networks, model.weights(name), strict=True):
        restore(network, weights)
    return [partial(play, network) for network in networks]


def figures_of(outcome: Outcome) -> dict[str, np.ndarray]:
    """Each figure's mean over the slots of each scene."""
    by_slot = {
        "score": outcome.reward,
        "qoe": outcome.qoe.sum(-1),
        "late": outcome.late.float().mean(-1),
        "latency_s": outcome.latency_s.mean(-1),
        "resolution": outcome.resolution.mean(-1),
    }
    return {name: values.mean(1).numpy() for name, values in by_slot.items()}


def infeasibility(late: float) -> str:
    """Warn if the optimiser leaves too large a share of users late."""
    if late > _TOLERATED_LATE:
        return (
            f"This setting is infeasible: even the optimiser leaves {late:.0%} of users late, and may lose to others."
        )
    return ""


def score(system: System, model: Model, _: object = None, names: Sequence[str] = METHODS) -> Scores:
    left_out = misfit(system, model)
    parts = batches(system, system.held_out_scenes)
    methods = {name: methods_named(name, model) for name in names if not (left_out and name in LEARNERS)}
    found = {name: [list[Outcome]() for _ in seeds] for name, seeds in methods.items()}
    for numbers in parts:
        progress.report(
            progress.Progress(numbers.start / parts[-1].stop, f"Scene {numbers.start + 1} of {parts[-1].stop}")
        )
        slots = draw_slots(system, numbers, HELD_OUT, system.held_out_seed)
        taught = optimised(system, slots)
        for name, seeds in methods.items():
            for outcomes, method in zip(found[name], seeds, strict=True):
                outcomes.append(method(system, slots, taught))
    draws = f"{system.held_out_scenes} unseen scenes, {system.slots - system.prompt_slots} slots of each"
    scores = Scores("digital-twin", system, LABELS, names[0], draws)
    for name, each in found.items():
        scores.add(name, (figures_of(joined(outcomes, 0)) for outcomes in each))
    scores.notes += filter(None, [infeasibility(scores.estimate(names[0], "late").mean), left_out])
    return scores
