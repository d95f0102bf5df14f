"""The paper's Figs. 2 to 4, and its claims as checks."""

from itertools import pairwise

import numpy as np

from beamroom.model.estimate import Estimate
from beamroom.papers.studies.definition import Claim, Findings, changed
from beamroom.papers.studies.digital_twin.methods import LABELS, LEARNERS, score
from beamroom.papers.studies.scores import sweep_chart
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart, Point

SHOWN = ("optimiser", *LEARNERS, "copy-prompt", "heuristic")


def training_chart(model: Model) -> Chart:
    return model.chart(LEARNERS[:2], "held_out", "Training step", "Reward in unseen scenes")


def learning(model: Model) -> Findings:
    charts = {
        "fig2-loss": model.chart(LEARNERS[:2], "loss", "Training step", "Mean squared error"),
        "fig2-qoe": model.chart(LEARNERS[:2], "qoe", "Training step", "Sum of QoE in unseen scenes"),
    }
    loss, qoe = (model.curve("pg-zfo", figure)[:, [0, -1]] for figure in ("loss", "qoe"))
    rise = Estimate.of((qoe[:, 1] - qoe[:, 0]).tolist())
    found = "first to last check: loss {:.4f} to {:.4f}, QoE {:.2f} to {:.2f}".format(*loss.mean(0), *qoe.mean(0))
    holds = rise.sign > 0 and bool((loss[:, 1] < loss[:, 0]).all())
    found = f"{found}; by seed, a rise of {rise}"
    return Findings(charts, [Claim("Fig. 2", "QoE in unseen scenes rises as the loss falls", holds, found)])


def scenes(model: Model) -> Findings:
    scores = score(model.system, model, names=SHOWN)
    reward = {name: scores.estimate(name).mean for name in SHOWN}
    series = {
        name: [Point(n + 1, Estimate(float(qoe), np.nan, 1)) for n, qoe in enumerate(each["qoe"].mean(0)[:3])]
        for name, each in scores.samples.items()
    }

    def lead(words: str, name: str, rival: str, more: str = "") -> Claim:
        found = f"reward {reward[name]:.2f} against {reward[rival]:.2f}; {scores.difference(name, rival)} apart{more}"
        return Claim("Fig. 3", words, scores.difference(name, rival).sign > 0, found)

    own, best = (model.curve("rom", figure)[:, -1].mean() for figure in ("own_scene", "own_scene_optimiser"))
    share, copied = (reward[name] / reward["optimiser"] for name in ("pg-zfo", "copy-prompt"))
    found = f"{share:.1%} of the optimiser's reward; copying the prompt gives {copied:.1%}"
    claims = [
        lead("the prompt helps in unseen scenes", "pg-zfo", "df-wp"),
        lead("DF-WP beats ROM", "df-wp", "rom", f"; in its own scene ROM has {own:.2f}, and the optimiser {best:.2f}"),
        Claim("Text", "a new scene needs no retraining", share >= 0.9, found),
    ]
    first = Chart(
        "Unseen scene", LABELS["qoe"], series, bars=True, caption="the first three; means over slots and seeds"
    )
    return Findings({"fig3": first, "fig3-all-scenes": scores.chart("qoe")}, claims)


def power(model: Model) -> Findings:
    sweep = {dbm: score(changed(model.system, power_dbm=dbm), model, names=SHOWN) for dbm in (33, 38, 43, 48)}
    qoe = np.array([[scores.estimate(name, "qoe").mean for scores in sweep.values()] for name in LEARNERS])
    found = "; ".join(f"{name} " + ", ".join(f"{q:.2f}" for q in row) for name, row in zip(LEARNERS, qoe, strict=True))
    claims = [
        Claim("Fig. 4", "QoE rises with power", bool((np.diff(qoe) > 0).all()), f"at 33, 38, 43 and 48 dBm: {found}"),
        Claim(
            "Fig. 4",
            "PG-ZFO, DF-WP and ROM keep that order at every power",
            all((ahead > behind).all() for ahead, behind in pairwise(qoe)),
            "the least leads are " + " and ".join(f"{(a - b).min():.2f}" for a, b in pairwise(qoe)),
        ),
    ]
    return Findings({"fig4": sweep_chart("Server power (dBm)", sweep, "qoe")}, claims)
