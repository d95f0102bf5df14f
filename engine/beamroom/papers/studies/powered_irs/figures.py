"""The paper's Figs. 3 to 5, and its claims as checks."""

from collections.abc import Sequence

import numpy as np

from beamroom.model.estimate import Estimate
from beamroom.papers.studies.definition import HELD_OUT, Claim, Findings, changed
from beamroom.papers.studies.powered_irs.link import draw_slots
from beamroom.papers.studies.powered_irs.methods import LABELS, decision_ms, methods_named, score
from beamroom.papers.studies.powered_irs.policies import FULL, RHO_ONLY
from beamroom.papers.studies.powered_irs.settings import System
from beamroom.papers.studies.scores import Scores, sweep_chart
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart, Point

LEARNERS = (*RHO_ONLY, *FULL)
SWEPT = ("search", "od-ddpg", "ideal-irs", "no-irs")
PLACE_LABEL = "IRS along the link (m)"
_MERGED, _FREE = FULL
_SLOTS = 200
_TIMED_ELEMENTS = (16, 32, 64)
_SHARES = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 0.9, 0.95)  # of the way to the receiver


def training_chart(model: Model) -> Chart:
    return model.chart(LEARNERS, "dbm", "Training step", LABELS["score"])


def along_the_link(system: System, model: Model, names: Sequence[str] = SWEPT) -> dict[float, Scores]:
    places = [round(share * system.receiver_m, 6) for share in _SHARES]
    return {x: score(changed(system, irs_m=(x, system.irs_m[1])), model, names=names) for x in places}


def _steps_to_search(model: Model, learner: str) -> float:
    """The first check from which the mean over seeds stays within 1 dB of search."""
    far = np.flatnonzero(model.curve(learner, "dbm").mean(0) > model.curve(learner, "search").mean() + 1)
    first_near = far[-1] + 1 if len(far) else 0
    steps = np.append(model.curve(learner, "x")[0], np.inf)
    return float(steps[first_near])


def learning(model: Model) -> Findings:
    charts = {
        "fig3a": training_chart(model),
        "fig3b": model.chart(LEARNERS, "rho", "Training step", LABELS["rho"]),
        "fig5a": model.chart(LEARNERS, "variance", "Training step", "Variance of the reward"),
    }
    power = {name: model.curve(name, "dbm")[:, -1].mean() for name in LEARNERS}
    steps = {name: _steps_to_search(model, name) for name in LEARNERS}
    variance = {name: model.curve(name, "variance")[:, -5:].mean() for name in LEARNERS}

    def listed(figures: dict[str, float], form: str) -> str:
        return ", ".join(f"{name} {value:{form}}".replace("inf", "never") for name, value in figures.items())

    claims = [
        Claim(
            "Fig. 3",
            "the optimiser lowers the final power",
            bool(power[_MERGED] < power[_FREE] - 3),
            f"dBm: {listed(power, '.1f')}",
        ),
        Claim(
            "Fig. 3",
            "it converges sooner",
            steps[_MERGED] < steps[_FREE],
            f"steps to 1 dB of search: {listed(steps, ',.0f')}",
        ),
        Claim(
            "Fig. 5a",
            "its reward fluctuates less",
            bool(variance[_MERGED] < variance[_FREE]),
            f"variance: {listed(variance, '.3f')}",
        ),
    ]
    return Findings(charts, claims)


def placement(model: Model) -> Findings:
    sweep = along_the_link(changed(model.system, held_out_slots=_SLOTS), model)
    ideal, powered = ({x: each.estimate(name).mean for x, each in sweep.items()} for name in ("ideal-irs", "search"))
    first, *_, last = sweep
    worst = max(ideal, key=ideal.__getitem__)
    gap, at = max((each.difference("od-ddpg", "search").mean, x) for x, each in sweep.items())
    claims = [
        Claim(
            "Fig. 4a",
            "an ideal IRS is best near the receiver",
            min(ideal.values()) == ideal[last],
            ", ".join(f"{ideal[x]:.1f} dBm at {x:g} m" for x in (first, worst, last)),
        ),
        Claim(
            "Fig. 4b",
            "a powered IRS costs more away from the access point",
            bool((np.diff(list(powered.values())) > 0).all()),
            f"{powered[first]:.1f} to {powered[last]:.1f} dBm; od-ddpg is at most {gap:.2f} dB behind, at {at:g} m",
        ),
    ]
    return Findings(
        {"fig4": sweep_chart(PLACE_LABEL, sweep), "fig4-rho": sweep_chart(PLACE_LABEL, sweep, "rho")}, claims
    )


def size(model: Model) -> Findings:
    systems = {n: changed(model.system, elements=n, held_out_slots=_SLOTS) for n in (16, 32, 64, 128)}
    sweep = {n: score(system, model, names=SWEPT) for n, system in systems.items()}
    ideal, powered = (
        sweep[64].estimate(name).mean - sweep[128].estimate(name).mean for name in ("ideal-irs", "search")
    )
    times: dict[str, list[Point]] = {}
    for name, count in {"od-ddpg": 30, "closed-form": 30, "search": 10, "sdr": 3}.items():
        [method, *_] = methods_named(name, model.system, model)
        slots = {n: draw_slots(changed(model.system, elements=n), count, HELD_OUT, 0) for n in _TIMED_ELEMENTS}
        times[name] = [Point(n, Estimate.of(decision_ms(method, each))) for n, each in slots.items()]
    ms = {name: [point.estimate.mean for point in points] for name, points in times.items()}
    growth = {name: each[-1] / each[0] for name, each in ms.items()}
    claims = [
        Claim(
            "Fig. 5b",
            "decision time is nearly flat in size, unlike SDR's",
            growth["od-ddpg"] < 1.5 < growth["sdr"],
            f"ms at {_TIMED_ELEMENTS[0]} and {_TIMED_ELEMENTS[-1]} elements: "
            + ", ".join(f"{name} {t[0]:.2f} and {t[-1]:.2f}" for name, t in ms.items()),
        ),
        Claim(
            "Text",
            "power falls as 1/N², or 6 dB for each doubling",
            powered > 5,
            f"from 64 to 128 elements: {ideal:.1f} dB when ideal, {powered:.1f} dB when powered",
        ),
    ]
    timing = Chart("IRS elements", "CPU time of a decision (ms)", times, log_y=True, caption="95% intervals")
    return Findings({"fig5b": timing, "elements": sweep_chart("IRS elements", sweep)}, claims)
