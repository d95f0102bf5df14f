"""Every method on the same slots."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from beamroom.common import progress
from beamroom.papers.studies.agents import layers_of
from beamroom.papers.studies.definition import HELD_OUT, VALIDATION
from beamroom.papers.studies.powered_irs import policies
from beamroom.papers.studies.powered_irs.link import Decision, Slots, dbm, draw_slots
from beamroom.papers.studies.powered_irs.optimiser import best_beam, closed_form, completed, search
from beamroom.papers.studies.powered_irs.policies import FULL, RHO_ONLY
from beamroom.papers.studies.powered_irs.settings import System
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model

Method = Callable[[Slots], Decision]
LABELS = {"score": "Transmit power (dBm)", "rho": "Splitting ratio", "feasible": "Feasible"}
_SDR_ELEMENTS = 64  # beyond this one slot takes many seconds


def _random_decision(slots: Slots) -> Decision:
    _, antennas, elements = slots.feed.shape
    actions = np.random.default_rng(HELD_OUT).standard_normal((len(slots), 1 + 2 * (antennas + elements)))
    rho = np.random.default_rng((HELD_OUT, 1)).uniform(0.01, 0.99, len(slots))
    return policies.decoded(actions, antennas)._replace(rho=rho)


def _random_phases(slots: Slots) -> Decision:
    turns = _random_decision(slots).turns
    return search(slots, lambda _, rho: Decision(rho, turns, best_beam(slots, rho, turns)))


def _at(rho: float, slots: Slots) -> Decision:
    return completed(slots, np.full(len(slots), rho))


def _best_constant(system: System) -> Method:
    slots = draw_slots(system, 100, VALIDATION, 0)
    choices = np.arange(1, 20) / 20
    return partial(_at, max(choices, key=lambda rho: policies.reward_of(slots, _at(rho, slots)).mean()))


def _no_irs(slots: Slots) -> Decision:
    beam = slots.direct / np.linalg.norm(slots.direct, axis=1, keepdims=True)
    return Decision(np.zeros(len(slots)), np.ones_like(slots.feed[:, 0]), beam)


def _sdr(slots: Slots) -> Decision:
    from beamroom.papers.studies.powered_irs.sdr import sdr

    return sdr(slots)


_FIXED: dict[str, Method] = {
    "sdr": _sdr,
    "search": search,
    "closed-form": closed_form,
    "random-rho": lambda slots: completed(slots, _random_decision(slots).rho),
    "random-phases": _random_phases,
    "random": _random_decision,
    "no-irs": _no_irs,
    "ideal-irs": partial(_at, 1.0),
}
METHODS = ("search", *RHO_ONLY, *FULL, "closed-form", "sdr", "constant-rho", *list(_FIXED)[3:])


def methods_named(name: str, system: System, model: Model) -> list[Method]:
    """The method of that name, once for each seed that it was trained from."""
    if name in (*RHO_ONLY, *FULL):
        return [partial(policies.decide, name, layers_of(weights)) for weights in model.weights(name)]
    return [_best_constant(system) if name == "constant-rho" else _FIXED[name]]


def decision_ms(method: Method, slots: Slots) -> list[float]:
    """CPU time of each slot alone, after one call that pays for imports."""
    times = []
    for n in (0, *range(len(slots))):
        started = time.thread_time()
        method(slots[n : n + 1])
        times.append(1e3 * (time.thread_time() - started))
    return times[1:]


def _figures(method: Method, slots: Slots) -> dict[str, np.ndarray]:
    decision = method(slots)
    power = dbm(slots.power_w(decision))
    return {"score": np.where(np.isfinite(power), power, np.nan), "rho": decision.rho, "feasible": np.isfinite(power)}


def score(system: System, model: Model, _: object = None, names: Sequence[str] = METHODS) -> Scores:
    slots = draw_slots(system, system.held_out_slots, HELD_OUT, system.held_out_seed)
    scores = Scores("powered-irs", system, LABELS, names[0], f"{len(slots):,} held-out slots")
    size = model.system.antennas, model.system.elements
    for number, name in enumerate(names):
        progress.report(progress.Progress(number / len(names), f"Scoring {name}"))
        given = replace(slots, surface_w=0.0) if name in ("no-irs", "ideal-irs") else slots
        if name in FULL and size != (system.antennas, system.elements):
            scores.notes.append("{} is left out: it was trained for {} antennas and {} elements.".format(name, *size))
            continue
        if name == "sdr":
            given = slots[: system.held_out_sdr]
            if not given:
                continue
            if system.elements > _SDR_ELEMENTS:
                scores.notes.append(f"sdr is left out: it is too slow beyond {_SDR_ELEMENTS} elements.")
                continue
            scores.notes.append(f"sdr has only the first {len(given)} slots: judge it by its difference from search.")
        scores.add(name, (_figures(method, given) for method in methods_named(name, system, model)))
    if any(not figures["feasible"].all() for figures in scores.samples.values()):
        scores.notes.append("In some slots no power outweighs the channel error. Mean powers leave those out.")
    return scores
