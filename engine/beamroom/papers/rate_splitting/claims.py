"""The numbers in the paper's text, each beside ours. Its proposed system is rate splitting with Deep-GRAIL."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from beamroom.experiments.results import Cell, Results
from beamroom.model.estimate import Estimate

_PROPOSED = "rs, grail"
_RIVALS = ("rs, ao", "rs, supervised", "noum, fast thorough", "unicast, fast thorough")
_LEADS = {  # in percent, over each of the rivals
    "6": (160, "160 elements", (2.8, 19.1, 21.6, 66.1)),
    "7": (8, "8 users", (2.6, 25.2, 26.7, 90.8)),
    "8": (10, "10 antennas", (2.3, 20.3, 20.5, 60.5)),
}
_SECONDS = {  # Table III, for N=4, N=6, L=160 and Nt=10
    "rs, grail": (8.52, 10.38, 13.71, 8.65),
    "rs, supervised": (0.75, 1.15, 1.64, 0.85),
    "rs, ao": (840.6, 981.6, 3799.2, 1167.6),
    "rs, ao-sdr": (840.6, 981.6, 3799.2, 1167.6),
    "noum, fast thorough": (778.8, 895.8, 3569.4, 1094.4),
    "unicast, fast thorough": (561.6, 612.0, 2502.0, 792.6),
}


def _percent(cell: Cell, base: Cell, metric: str) -> Estimate:
    """How far one mean is over another, with a paired interval by the delta method."""
    ours, theirs = (np.array([run[metric] for run in each.replicates.values()]) for each in (cell, base))
    ratio = ours.mean() / theirs.mean()
    return Estimate.of((100 * (ratio - 1 + (ours - ratio * theirs) / theirs.mean())).tolist())


def _cell(results: Results, value: Any, variant: str = _PROPOSED) -> Cell:
    return next(cell for row in results.grid for cell in row if (cell.value, cell.variant) == (value, variant))


def claims(results: Mapping[str, Results]) -> Iterator[dict[str, Any]]:
    def claim(where: str, what: str, published: float, ours: Estimate) -> dict[str, Any]:
        return {"where": where, "claim": what, "published": published} | ours.as_dict()

    if "6" in results:
        bare = _cell(results["6"], 0)
        helped = _cell(results["6"], 100)
        yield claim("Fig. 6", "sum-rate gain from 100 elements (%)", 91.44, _percent(helped, bare, "sum_rate"))
        yield claim("Fig. 6", "common rate without an IRS (bit/s/Hz)", 5.61, bare.estimate("common_rate"))
        yield claim("Fig. 6", "common rate with 100 elements (bit/s/Hz)", 12.81, helped.estimate("common_rate"))
    for figure, (value, words, leads) in _LEADS.items():
        for rival, lead in zip(_RIVALS, leads, strict=True) if figure in results else ():
            ours = _percent(_cell(results[figure], value), _cell(results[figure], value, rival), "sum_rate")
            yield claim(f"Fig. {figure}", f"lead over {rival} with {words} (%)", lead, ours)
    if "12" in results:
        loss = _percent(_cell(results["12"], 0.01), _cell(results["12"], 0), "sum_rate")
        yield claim("Fig. 12", "sum-rate kept at a CSI error of 0.01 (%)", 85.32, loss._replace(mean=100 + loss.mean))
    for column, size in enumerate(("N=4", "N=6", "L=160", "Nt=10")):
        for cell in (cell for name in (size, f"{size} sdr") if name in results for cell in results[name].grid[0]):
            if cell.variant in _SECONDS:
                published = 1e3 * _SECONDS[cell.variant][column]
                yield claim("Table III", f"time of {cell.variant} at {size} (ms)", published, cell.estimate("solve_ms"))
