"""The numbers in the paper's text, each beside ours. Its proposed system is rate splitting with Deep-GRAIL."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from beamroom.experiments.results import Cell, Results
from beamroom.model.estimate import Estimate
from beamroom.papers.reports import PaperClaim

_PROPOSED = "rs, grail"
_RIVALS = ("rs, ao", "rs, supervised", "noum, fast thorough", "unicast, fast thorough")
SCHEDULED_UNICAST = "unicast, scheduled"  # the paper has none, so it stands beside the lead published over unicast
TIMED_SIZES: dict[str, dict[str, int]] = {  # the columns of Table III, as changes to the scenario
    "N=4": {"users": 4},
    "N=6": {},
    "L=160": {"elements": 160},
    "Nt=10": {"base_station.antennas": 10},
}


class _Leads(NamedTuple):
    """The proposed system's published leads, at one value of a figure's sweep."""

    value: int
    words: str
    percent: tuple[float, ...]  # over each of the rivals


_LEADS = {
    "6": _Leads(160, "160 elements", (2.8, 19.1, 21.6, 66.1)),
    "7": _Leads(8, "8 users", (2.6, 25.2, 26.7, 90.8)),
    "8": _Leads(10, "10 antennas", (2.3, 20.3, 20.5, 60.5)),
}
_SECONDS = {  # Table III, at each of TIMED_SIZES
    "rs, grail": (8.52, 10.38, 13.71, 8.65),
    "rs, supervised": (0.75, 1.15, 1.64, 0.85),
    "rs, ao": (840.6, 981.6, 3799.2, 1167.6),
    "rs, ao-sdr": (840.6, 981.6, 3799.2, 1167.6),
    "noum, fast thorough": (778.8, 895.8, 3569.4, 1094.4),
    "unicast, fast thorough": (561.6, 612.0, 2502.0, 792.6),
}


def sdr_experiment(size: str) -> str:
    return f"{size} sdr"


def timed_cells(results: Mapping[str, Results]) -> Iterator[tuple[str, Cell]]:
    """The cells of Table III that were run, each with its size."""
    for size in TIMED_SIZES:
        for name in (size, sdr_experiment(size)):
            if name in results:
                for cell in results[name].grid[0]:
                    yield size, cell


def _sum_rate_lead(cell: Cell, base: Cell) -> Estimate:
    """The percentage by which one mean sum-rate is over another, with a paired interval by the delta method.

    With r = mean(x) / mean(y), replicate i counts as r - 1 + (x_i - r y_i) / mean(y).
    """
    ours = np.array([run["sum_rate"] for run in cell.replicates.values()])
    theirs = np.array([run["sum_rate"] for run in base.replicates.values()])
    ratio = ours.mean() / theirs.mean()
    return Estimate.of((100 * (ratio - 1 + (ours - ratio * theirs) / theirs.mean())).tolist())


def _cell(results: Results, value: float, variant: str = _PROPOSED) -> Cell:
    return next(cell for row in results.grid for cell in row if cell.value == value and cell.variant == variant)


def _claim(where: str, what: str, published: float, ours: Estimate) -> PaperClaim:
    ends = ours.as_dict()
    return PaperClaim(
        where=where, claim=what, published=published, mean=ends["mean"], low=ends["low"], high=ends["high"]
    )


def claims(results: Mapping[str, Results]) -> Iterator[PaperClaim]:
    """The claims that these results, which are by figure or by size, can be set beside."""
    if "6" in results:
        bare = _cell(results["6"], 0)
        helped = _cell(results["6"], 100)
        yield _claim("Fig. 6", "sum-rate gain from 100 elements (%)", 91.44, _sum_rate_lead(helped, bare))
        yield _claim("Fig. 6", "common rate without an IRS (bit/s/Hz)", 5.61, bare.estimate("common_rate"))
        yield _claim("Fig. 6", "common rate with 100 elements (bit/s/Hz)", 12.81, helped.estimate("common_rate"))
    for figure, leads in _LEADS.items():
        if figure not in results:
            continue
        proposed = _cell(results[figure], leads.value)
        published_leads = [*zip(_RIVALS, leads.percent, strict=True), (SCHEDULED_UNICAST, leads.percent[-1])]
        for rival, published in published_leads:
            ours = _sum_rate_lead(proposed, _cell(results[figure], leads.value, rival))
            yield _claim(f"Fig. {figure}", f"lead over {rival} with {leads.words} (%)", published, ours)
    if "12" in results:
        change = _sum_rate_lead(_cell(results["12"], 0.01), _cell(results["12"], 0))
        kept = change._replace(mean=100 + change.mean)
        yield _claim("Fig. 12", "sum-rate kept at a CSI error of 0.01 (%)", 85.32, kept)
    for size, cell in timed_cells(results):
        if cell.variant in _SECONDS:
            published_ms = 1e3 * _SECONDS[cell.variant][list(TIMED_SIZES).index(size)]
            yield _claim("Table III", f"time of {cell.variant} at {size} (ms)", published_ms, cell.estimate("solve_ms"))
