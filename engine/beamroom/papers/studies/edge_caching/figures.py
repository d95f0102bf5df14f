"""The paper's Figs. 4 to 7, and its claims as checks."""

from beamroom.model.estimate import Estimate
from beamroom.papers.studies.definition import Claim, Findings, changed
from beamroom.papers.studies.edge_caching.methods import score
from beamroom.papers.studies.edge_caching.policies import LEARNERS
from beamroom.papers.studies.scores import sweep_chart
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart

_PAPERS = tuple(LEARNERS)[:4]
_PROPOSED, _UNTRANSCODED, _ALONE, _SINGLE = _PAPERS
_REQUESTS = "Training requests"


def training_chart(model: Model) -> Chart:
    return model.chart(tuple(LEARNERS), "held_out", _REQUESTS, "Held-out reward")


def learning(model: Model) -> Findings:
    charts = {
        "fig4": model.chart(_PAPERS, "loss", _REQUESTS, "Loss"),
        "fig5": model.chart(_PAPERS, "reward", _REQUESTS, "Reward while exploring"),
        "fig5-held-out": training_chart(model),
    }

    def claim(where: str, words: str, figure: str, checks: slice, sign: int, about: str) -> Claim:
        ours, theirs = (model.curve(name, figure)[:, checks].mean(1) for name in (_PROPOSED, _ALONE))
        lead = Estimate.of((ours - theirs).tolist())
        found = f"{about}: {ours.mean():.3g} against {_ALONE}'s {theirs.mean():.3g}; by seed, {lead} apart"
        return Claim(where, words, lead.sign == sign, found)

    early = slice(3)
    late = slice(-3, None)
    claims = [
        claim("Fig. 4", "federation learns faster", "held_out", early, 1, "reward in the first quarter"),
        claim("Fig. 4", "its loss fluctuates less", "loss_deviation", late, -1, "deviation in the last quarter"),
        claim("Fig. 5", "its reward fluctuates less", "reward_deviation", late, -1, "deviation in the last quarter"),
    ]
    return Findings(charts, claims)


def cache_size(model: Model) -> Findings:
    sweep = {
        chunks: score(changed(model.system, cache_chunks=chunks), model, names=(*_PAPERS, "lookahead"))
        for chunks in sorted({2, 5, 20, model.system.cache_chunks})
    }
    usual = sweep[model.system.cache_chunks]
    small = sweep[2]

    def claim(where: str, words: str, rival: str, figure: str) -> Claim:
        ours, theirs = (usual.estimate(name, figure).mean for name in (_PROPOSED, rival))
        lead = usual.difference(_PROPOSED, rival, figure)
        return Claim(where, words, lead.sign > 0, f"{ours:.2f} against {rival}'s {theirs:.2f}; {lead} apart")

    hits = {name: small.estimate(name, "hit_rate").mean for name in _PAPERS}
    claims = [
        claim("Fig. 6", "a cluster hits more than single nodes", _SINGLE, "hit_rate"),
        Claim(
            "Fig. 6",
            "FDRL-CBA hits most, above all with small caches",
            max(hits.values()) == hits[_PROPOSED],
            "at 2 chunks: " + ", ".join(f"{name} {rate:.2f}" for name, rate in hits.items()),
        ),
        claim("Fig. 7", "federation raises QoE", _ALONE, "qoe"),
        claim("Fig. 7", "transcoding raises QoE", _UNTRANSCODED, "qoe"),
    ]
    label = "Cache of a node (top-rate chunks)"
    charts = {"fig6": sweep_chart(label, sweep, "hit_rate"), "fig7-by-cache": sweep_chart(label, sweep, "qoe")}
    return Findings(charts | {"fig7": model.chart(_PAPERS, "qoe", _REQUESTS, "Held-out QoE")}, claims)
