"""Fig. 4: how many viewers request each tile, over time."""

from pathlib import Path

import numpy as np

from beamroom.io.sources import open_scene
from beamroom.io.tables import write_csv
from beamroom.plotting.figures import COLUMN_MM, figure_file
from beamroom.simulation.scene import Scene
from beamroom.video.dataset import open_dataset
from beamroom.video.tiles import requested_tiles

_VIEWERS = 20  # at most, as in the paper
_SLOTS = 60
_MARGIN_MM = 8
_PANEL_MM = 36


def _audiences(scene: Scene) -> list[Scene]:
    """This scene, and one with another of the traces' videos, or with the next synthetic audience."""
    audience = scene.scenario.audience
    if not audience.traces:
        return [scene, open_scene(scene, {"seed": scene.scenario.seed + 1})]
    others = [video for video in open_dataset(audience.traces, audience).videos if video != audience.video]
    if not others:
        return [scene]
    return [scene, open_scene(scene, video=others[0])]


def _request_counts(scene: Scene, viewers: int) -> np.ndarray:
    """Count the viewers who request each tile, as (slots, tiles)."""
    crowd = open_scene(scene, {"users": [{} for _ in range(viewers)]})
    slots = range(min(crowd.slots, _SLOTS))
    return np.array([requested_tiles(crowd.poses(slot).gaze_deg, crowd.scenario.video).sum(0) for slot in slots])


def save_requests_figure(scene: Scene, stem: Path) -> None:
    audiences = _audiences(scene)
    rows = []
    with figure_file(stem, COLUMN_MM, _MARGIN_MM + _PANEL_MM * len(audiences), "") as figure:
        panels = figure.subplots(len(audiences), squeeze=False)[:, 0]
        for axes, audience in zip(panels, audiences, strict=True):
            viewers = min(audience.recording.viewers, _VIEWERS) if audience.recording else _VIEWERS
            counts = _request_counts(audience, viewers)
            title = audience.audience_label
            if not scene.scenario.audience.traces:
                title += f", seed {audience.scenario.seed}"
            slot_edges = np.arange(len(counts) + 1)
            tile_edges = np.arange(counts.shape[1] + 1) + 0.5
            image = axes.pcolormesh(
                slot_edges, tile_edges, counts.T, cmap="viridis", vmin=0, vmax=viewers, edgecolors="face", linewidth=0.1
            )
            axes.set(xlabel="Time (s)", ylabel="Tile", yticks=[1, 6, 12, 18, 24])
            axes.set_title(title, fontsize=8, pad=3)
            bar = figure.colorbar(image, label="Viewers", pad=0.02, aspect=12, ticks=sorted({0, viewers // 2, viewers}))
            bar.solids.set_rasterized(False)  # type: ignore[union-attr]
            for (slot, tile), count in np.ndenumerate(counts):
                rows.append({"audience": title, "time_s": slot, "tile": tile + 1, "viewers": count})
    write_csv(stem.with_suffix(".csv"), rows)
