"""The source paper's figures and its Table III, from Beamroom's `paper` scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from beamroom.common import progress
from beamroom.experiments.charts import by_user, chart_of
from beamroom.experiments.experiment import Experiment, Variant
from beamroom.experiments.journal import Journal, Work
from beamroom.experiments.results import Results
from beamroom.experiments.running import work_for
from beamroom.io.sources import open_scene
from beamroom.io.tables import write_csv
from beamroom.numeric.warm_up import fill_cache
from beamroom.papers.rate_splitting import training as paper_training
from beamroom.papers.rate_splitting.claims import SCHEDULED_UNICAST, TIMED_SIZES, claims, sdr_experiment, timed_cells
from beamroom.papers.rate_splitting.tile_requests import save_requests_figure
from beamroom.papers.reports import PaperClaim
from beamroom.plotting.figures import save_chart
from beamroom.scenario.channel_models import DEFAULT_TURNS
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.training.policies import TRAINING_PARTS

PARTS = ("4", "5", "6", "7", "8", "9", "10", "11", "12", "table3")
REQUESTS_FIGURE = "4"
# The other schemes get `fast` at its highest effort, which matters most where users outnumber antennas.
SYSTEMS = (
    Variant("rs, fast"),
    Variant("rs, grail", {"solver": "grail"}),
    Variant("rs, ao", {"solver": "ao"}),
    Variant("rs, supervised", {"solver": "supervised"}),
    Variant("noum, fast thorough", {"scheme": "noum", "effort": "thorough"}),
    Variant("unicast, fast thorough", {"scheme": "unicast", "effort": "thorough"}),
    # The paper's baseline serves everyone at once. A real station would take turns.
    Variant(SCHEDULED_UNICAST, {"scheme": "unicast", "radio.turns": DEFAULT_TURNS}),
)
_SWEEPS: dict[str, tuple[str, list[Any]]] = {
    "6": ("elements", [0, 20, 40, 60, 80, 100, 120, 140, 160]),
    "7": ("users", [2, 3, 4, 5, 6, 7, 8]),
    "8": ("base_station.antennas", [4, 6, 8, 10]),
    "12": ("radio.csi_error", [0, 0.002, 0.004, 0.006, 0.008, 0.01]),
}
_BY_USER = {  # each figure's metric and label
    "9": ("ranked_bitrate_mbps", "Bitrate of a tile (Mbps)"),
    "10": ("ranked_spread_mbps", "Deviation among tiles (Mbps)"),
}
_BY_USER_EXPERIMENT = "9"  # it serves both
_EPISODES = 60  # of each training in Figs. 5 and 11


class FigureOptions(NamedTuple):
    traces: str | Path | None
    video: str | None
    replicates: int
    slots: int  # of each replicate
    with_sdr: bool  # in Table III

    def open_scene(self) -> Scene:
        return open_scene("paper", traces=self.traces, video=self.video)


def _experiments(scene: Scene, parts: Sequence[str], options: FigureOptions) -> dict[str, Experiment]:
    """The experiments behind the figures. Each system maximises what its figure plots: sum-rate, or else utility.

    In the paper only the NOUM and unicast baselines maximise plain sum-rate. The others subtract the variance term.
    """
    slots = min(options.slots, scene.slots)
    base = Experiment(scene, SYSTEMS, Settings(objective="sum-rate"), replicates=options.replicates, slots=slots)
    found = {part: replace(base, key=key, values=values) for part, (key, values) in _SWEEPS.items() if part in parts}
    if any(part in _BY_USER for part in parts):
        found[_BY_USER_EXPERIMENT] = replace(base, settings=Settings(), key="radio.power_dbm", values=[30, 10])
    if "table3" in parts:
        for size, changes in TIMED_SIZES.items():
            found[size] = replace(base, variants=[Variant(each.name, {**each.changes, **changes}) for each in SYSTEMS])
            if options.with_sdr:
                slow = Variant("rs, ao-sdr", {"solver": "ao-sdr", **changes})
                found[sdr_experiment(size)] = replace(base, variants=[slow], replicates=2, slots=1)
    return found


def _save_sweep(results: Results, stem: Path) -> None:
    chart = chart_of(results, "sum_rate")
    # Sum-rate has no cap, so saturation takes nothing from it.
    series = {name: [point._replace(saturated=False) for point in points] for name, points in chart.series.items()}
    save_chart(chart._replace(series=series), stem)


def _save_by_user(part: str, results: Results, out: Path) -> None:
    metric, label = _BY_USER[part]
    for row, (ending, power) in enumerate((("", "1 W"), ("-10mw", "10 mW"))):
        chart = by_user(results, metric, label, row)
        if results.grid[row][0].saturated:
            caption = f"{power}; saturated; {chart.caption}"
        else:
            caption = f"{power}; {chart.caption}"
        save_chart(chart._replace(caption=caption), out / f"fig{part}{ending}")


def _save_times(results: Mapping[str, Results], path: Path) -> None:
    rows = []
    for size, cell in timed_cells(results):
        times = {f"{end}_ms": value for end, value in cell.estimate("solve_ms").as_dict().items()}
        rows.append({"size": size, "system": cell.variant, **times})
    write_csv(path, rows)


def make_figures(
    out: Path, parts: Sequence[str], scene: Scene, options: FigureOptions, workers: int | None, scheduler: str | None
) -> list[PaperClaim]:
    """Write the figures into `out`, resuming what is there. Return the published numbers beside ours."""
    journal = Journal(out)
    results = dict[str, Results]()
    work = dict[str, Work]()
    for part in parts:
        if part in paper_training.CURVES:
            fill_cache(*TRAINING_PARTS)
            work |= paper_training.training_work(part, _EPISODES)
    for name, experiment in _experiments(scene, parts, options).items():
        description, runs = experiment.plan()
        results[name] = Results(description, journal.results)
        work |= work_for(runs)
    for _ in journal.complete(dict(sorted(work.items())), workers, scheduler):  # mixed, for a fair estimate
        pass
    for number, part in enumerate(parts):
        progress.report(progress.Progress(number / len(parts), "Drawing"))
        stem = out / f"fig{part}"
        if part == REQUESTS_FIGURE:
            save_requests_figure(scene, stem)
        elif part in paper_training.CURVES:
            save_chart(paper_training.training_chart(part, _EPISODES, journal.results), stem)
        elif part in _SWEEPS:
            _save_sweep(results[part], stem)
        elif part in _BY_USER:
            _save_by_user(part, results[_BY_USER_EXPERIMENT], out)
        else:
            _save_times(results, out / "table3.csv")
    compared = list(claims(results))
    if compared:
        write_csv(out / "claims.csv", compared)
    return compared
