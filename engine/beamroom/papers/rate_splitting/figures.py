"""`beamroom reproduce`: the source paper's figures and its Table III, from Beamroom's `paper` scenario."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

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
from beamroom.papers.rate_splitting.claims import claims
from beamroom.plotting.figures import COLUMN_MM, figure_file, save_chart
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.training.policies import TRAINING_PARTS
from beamroom.video.dataset import open_dataset
from beamroom.video.tiles import requested_tiles

PARTS = ("4", "5", "6", "7", "8", "9", "10", "11", "12", "table3")
# The other schemes get `fast` at its highest effort, which matters most where users outnumber antennas.
SYSTEMS = (
    Variant("rs, fast"),
    Variant("rs, grail", {"solver": "grail"}),
    Variant("rs, ao", {"solver": "ao"}),
    Variant("rs, supervised", {"solver": "supervised"}),
    Variant("noum, fast thorough", {"scheme": "noum", "effort": "thorough"}),
    Variant("unicast, fast thorough", {"scheme": "unicast", "effort": "thorough"}),
)
_SWEEPS: dict[str, tuple[str, list[Any]]] = {
    "6": ("elements", [0, 20, 40, 60, 80, 100, 120, 140, 160]),
    "7": ("users", [2, 3, 4, 5, 6, 7, 8]),
    "8": ("base_station.antennas", [4, 6, 8, 10]),
    "12": ("radio.csi_error", [0, 0.002, 0.004, 0.006, 0.008, 0.01]),
}
_TIMED = {"N=4": {"users": 4}, "N=6": {}, "L=160": {"elements": 160}, "Nt=10": {"base_station.antennas": 10}}
_EPISODES = 60  # of each training in Figs. 5 and 11


def _experiments(
    scene: Scene, parts: Sequence[str], replicates: int, slots: int, with_sdr: bool
) -> dict[str, Experiment]:
    """The experiments behind the figures. Each system maximises what its figure plots: sum-rate, or else utility.

    In the paper only the NOUM and unicast baselines maximise plain sum-rate. The others subtract the variance term.
    """
    for_rate = Experiment(
        scene, SYSTEMS, Settings(objective="sum-rate"), replicates=replicates, slots=min(slots, scene.slots)
    )
    found = {
        part: replace(for_rate, key=key, values=values) for part, (key, values) in _SWEEPS.items() if part in parts
    }
    if "9" in parts or "10" in parts:
        found["9"] = replace(for_rate, settings=Settings(), key="radio.power_dbm", values=[30, 10])
    for column, changes in _TIMED.items() if "table3" in parts else ():
        found[column] = replace(for_rate, variants=[Variant(s.name, {**s.changes, **changes}) for s in SYSTEMS])
        if with_sdr:
            slow = Variant("rs, ao-sdr", {"solver": "ao-sdr", **changes})
            found[f"{column} sdr"] = replace(for_rate, variants=[slow], replicates=2, slots=1)
    return found


def _requests_figure(scene: Scene, stem: Path) -> None:
    """Fig. 4, for this video and the next, with up to 20 viewers as the paper has."""
    if traces := scene.scenario.audience.traces:
        videos = list(open_dataset(traces, scene.scenario.audience).videos)
        others = [video for video in videos if video != scene.scenario.audience.video][:1]
        sessions = [scene, *(open_scene(scene, video=video) for video in others)]
    else:
        sessions = [scene, open_scene(scene, {"seed": scene.scenario.seed + 1})]
    rows: list[dict[str, Any]] = []
    with figure_file(stem, COLUMN_MM, 8 + 36 * len(sessions), "") as figure:
        for axes, session in zip(figure.subplots(len(sessions), squeeze=False)[:, 0], sessions, strict=True):
            viewers = min(session.recording.viewers, 20) if session.recording else 20
            crowd = open_scene(session, {"users": [{}] * viewers})
            counts = np.array(
                [
                    requested_tiles(crowd.poses(slot).gaze_deg, crowd.scenario.video).sum(0)
                    for slot in range(min(crowd.slots, 60))
                ]
            )
            title = session.audience_label + f", seed {session.scenario.seed}" * (not traces)
            edges = np.arange(len(counts) + 1), np.arange(counts.shape[1] + 1) + 0.5
            image = axes.pcolormesh(
                *edges, counts.T, cmap="viridis", vmin=0, vmax=viewers, edgecolors="face", linewidth=0.1
            )
            axes.set(xlabel="Time (s)", ylabel="Tile", yticks=[1, 6, 12, 18, 24])
            axes.set_title(title, fontsize=8, pad=3)
            figure.colorbar(
                image, label="Viewers", pad=0.02, aspect=12, ticks=sorted({0, viewers // 2, viewers})
            ).solids.set_rasterized(False)  # type: ignore[union-attr]
            rows += [
                {"audience": title, "time_s": t, "tile": i + 1, "viewers": n} for (t, i), n in np.ndenumerate(counts)
            ]
    write_csv(stem.with_suffix(".csv"), rows)


def _draw(part: str, results: dict[str, Results], out: Path) -> None:
    if part in _SWEEPS:
        chart = chart_of(results[part], "sum_rate")
        # Sum-rate has no cap, so saturation takes nothing from it.
        series = {name: [point._replace(saturated=False) for point in points] for name, points in chart.series.items()}
        save_chart(chart._replace(series=series), out / f"fig{part}")
    elif part == "table3":
        cells = [
            (name.removesuffix(" sdr"), cell) for name, each in results.items() if "=" in name for cell in each.grid[0]
        ]
        rows = (
            {"size": size, "system": cell.variant}
            | {f"{k}_ms": v for k, v in cell.estimate("solve_ms").as_dict().items()}
            for size, cell in cells
        )
        write_csv(out / "table3.csv", rows)
    else:
        metric, label = (
            ("ranked_bitrate_mbps", "Bitrate of a tile (Mbps)")
            if part == "9"
            else ("ranked_spread_mbps", "Deviation among tiles (Mbps)")
        )
        for row, (ending, power) in enumerate((("", "1 W"), ("-10mw", "10 mW"))):
            chart = by_user(results["9"], metric, label, row)
            saturated = "; saturated" * results["9"].grid[row][0].saturated
            save_chart(chart._replace(caption=f"{power}{saturated}; {chart.caption}"), out / f"fig{part}{ending}")


def part_named(part: str | int) -> str:
    return str(part).lower().removeprefix("fig").replace("iii", "3")


def reproduce(
    out: str | Path,
    named: Sequence[str],
    *,
    traces: str | Path | None = None,
    video: str | None = None,
    replicates: int = 10,
    slots: int = 4,
    with_sdr: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Write the figures into `out`, resuming what is there. Returns the published numbers beside ours."""
    scene = open_scene("paper", traces=traces, video=video)
    out = Path(out)
    journal = Journal(out)
    results = dict[str, Results]()
    work = dict[str, Work]()
    for figure in (5, 11):
        if str(figure) in named:
            fill_cache(*TRAINING_PARTS)
            work |= paper_training.training_work(figure, _EPISODES)
    for name, experiment in _experiments(scene, named, replicates, slots, with_sdr).items():
        description, runs = experiment.plan()
        results[name] = Results(description, journal.results)
        work |= work_for(runs)
    for _ in journal.complete(dict(sorted(work.items())), workers, scheduler):  # mixed, for a fair estimate
        pass
    for number, part in enumerate(named):
        progress.report(progress.Progress(number / len(named), "Drawing"))
        if part == "4":
            _requests_figure(scene, out / "fig4")
        elif part in ("5", "11"):
            save_chart(paper_training.training_chart(int(part), _EPISODES, journal.results), out / f"fig{part}")
        else:
            _draw(part, results, out)
    if compared := list(claims(results)):
        write_csv(out / "claims.csv", compared)
    return {"folder": str(out), "parts": list(named), "audience": scene.audience_label, "claims": compared}
