"""A result as a picture, an animation or a web page."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.files import replacing
from beamroom.common.outputs import PAGE, PICTURE, mark, save_figure, save_sealed
from beamroom.io.exchange import stored_headset_mbps, timeline
from beamroom.io.layout import GROUPS, dataset, opened
from beamroom.io.pages import page, table_html
from beamroom.io.replay import open_result
from beamroom.io.snapshot import load_snapshot
from beamroom.io.trace_location import for_sharing
from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.model.evaluate import Metrics
from beamroom.playback.history import curve_values
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting import views
from beamroom.plotting.camera import Camera
from beamroom.plotting.figures import COLUMN_MM, inline_svg, styled
from beamroom.plotting.looks import INK, MUTED
from beamroom.plotting.perspective import Perspective
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import to_toml
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene, StoredScene

_SIZES_IN = {"window": (12, 6.75), "room": (7.16, 4.4), "plots": (7.16, 3.6), "tiles": (COLUMN_MM / 25.4, 1.75)}
_MOST_POINTS = 4000  # of a curve; a longer run is drawn from every so many slots


@dataclass
class Result:
    """A result file, of which only what a picture needs is read."""

    path: Path
    slot: int | None = None  # a snapshot's own by default, and otherwise the first
    tile_mode: str = "Viewers"

    def __post_init__(self) -> None:
        with opened(self.path) as file:
            self.slots, self.time_s = timeline(file, self.path.parent)
            if not len(self.slots):
                raise InputError("it holds no slots")
            users = dataset(file, "metrics/served", (len(self.slots), None)).shape[1]
            shapes = {name: (len(self.slots), *[users] * bool(axes)) for name, axes in GROUPS["metrics"].items()}
            stored = {name: dataset(file, f"metrics/{name}", shape)[()].real for name, shape in shapes.items()}
            self.metrics = Metrics(**stored, headset_mbps=stored_headset_mbps(file, slice(None)))
            shown = int(file["view"].attrs["slot"]) if "view" in file else int(self.slots[0])
            if self.slot is not None and self.slot not in self.slots:
                raise InputError(
                    f"it has no slot {self.slot}; it has {len(self.slots):,}, from {self.slots[0]} to {self.slots[-1]}"
                )
        self.row = int(np.argmax(self.slots == (shown if self.slot is None else self.slot)))

    def frames(self, rows: range) -> Snapshot:
        if self.time_s is not None:
            return load_snapshot(self.path, rows=slice(rows.start, rows.stop, rows.step))
        whole = open_result(self.path, rows.stop)
        return Snapshot(whole.scene, whole.settings, whole.frames[rows.start :: rows.step])

    @cached_property
    def shown(self) -> Snapshot:
        return self.frames(range(self.row, self.row + 1))

    def x(self, row: int | slice) -> np.ndarray:
        return (self.slots if self.time_s is None else self.time_s)[row]


def _headline(frame: Frame) -> str:
    scene, metrics = frame.scene, frame.metrics
    when = f"Slot {frame.slot}" if isinstance(scene, StoredScene) else f"{scene.time_s(frame.slot):.1f} s"
    return (
        f"{when}: utility {metrics.utility:.1f}, {metrics.served.sum()} of {len(metrics.served)} served"
        + ", saturated" * metrics.saturated
    )


def _about(frame: Frame) -> str:
    scene, settings = frame.scene, frame.settings
    where = (
        "own channels, in a sketched room"
        if isinstance(scene, StoredScene)
        else f"{scene.model.label}, {scene.audience_label}"
    )
    return f"{where}; {settings.solver_label}, {settings.scheme}" + f", phases {settings.phases}" * (
        settings.phases != "optimised"
    )


class Picture:
    """One of the views. `show` draws a frame's moving parts over it."""

    def __init__(self, result: Result, view: str) -> None:
        self.result = result
        self.view = view
        self.figure = Figure(_SIZES_IN[view], facecolor="white")
        figure = self.figure
        whole = view == "window"
        self._room = self._tiles = self._plots = None
        if view in ("window", "room"):
            camera = Camera()
            if result.shown.camera is not None:
                camera.restore(result.shown.camera)
            self._room = Perspective(
                figure.add_axes((0.01, 0.42, 0.58, 0.52) if whole else (0, 0.04, 1, 0.88)),
                as_drawn(result.shown.scene).scenario,
                camera,
            )
        if view in ("window", "tiles"):
            self._tiles = figure.add_axes((0.645, 0.5, 0.3, 0.4) if whole else (0.14, 0.23, 0.68, 0.72))
            views.tile_axes(self._tiles, result.shown.frames[0], result.tile_mode)
        if view in ("window", "plots"):
            box = (
                {"left": 0.04, "right": 0.98, "top": 0.385, "bottom": 0.065}
                if whole
                else {"left": 0.06, "right": 0.98, "top": 0.86, "bottom": 0.11}
            )
            self._plots = views.plot_axes(figure, **box, hspace=0.33, wspace=0.17 if whole else 0.25)
            rows = slice(None, None, -(-len(result.slots) // _MOST_POINTS))
            curves = {name: np.asarray(curve)[rows] for name, curve in curve_values(result.metrics).items()}
            gaps = np.flatnonzero(np.diff(result.slots[rows]) > 20 * rows.step) + 1
            views.plots(self._plots, result.x(rows), "Slot" if result.time_s is None else "Time (s)", curves, gaps)
            if not whole and (users := result.metrics.served.shape[1]) <= 12:
                lines = self._plots[0].lines
                figure.legend(
                    lines,
                    [f"User {n + 1}" for n in range(users)],
                    loc="upper center",
                    ncols=users,
                    frameon=False,
                    handlelength=1,
                    columnspacing=0.9,
                    handletextpad=0.4,
                )
        if self._room:
            figure.text(
                0.99,
                0.975 if whole else 0.04,
                _about(result.shown.frames[0]),
                ha="right",
                va="top",
                color=MUTED,
                size="small",
            )

    def show(self, frame: Frame) -> list[Artist]:
        drawn: list[Artist] = []
        if self._room:
            drawn += self._room.show(frame)
            drawn.append(self.figure.text(0.01, 0.98, _headline(frame), va="top", size="large", color=INK))
        if self._tiles:
            drawn += views.tiles(self._tiles, frame, self.result.tile_mode)
        if self._plots is not None and self._room:
            x = self.result.x(int(np.argmax(self.result.slots == frame.slot)))
            drawn += [axes.axvline(float(x), color=MUTED, linewidth=0.7) for axes in self._plots]
        return drawn

    def still(self) -> Figure:
        if self.view != "plots":
            self.show(self.result.shown.frames[0])
        return self.figure


def save_picture(result: Result, view: str, out: Path, width_px: int) -> None:
    """PNG, PDF or SVG."""
    with styled(sans=view in ("window", "room")):
        save_figure(Picture(result, view).still(), out, PICTURE, dpi=width_px / _SIZES_IN[view][0])


def save_animation(result: Result, view: str, out: Path, width_px: int, rows: range) -> None:
    """What stands still is drawn once. Frames last as long as their slots."""
    snapshot = result.frames(rows)
    with styled(sans=True), replacing(out) as scratch:
        picture = Picture(result, view)
        picture.figure.set_dpi(width_px / _SIZES_IN[view][0])
        canvas = FigureCanvasAgg(picture.figure)
        canvas.draw()
        background = canvas.copy_from_bbox(picture.figure.bbox)

        def images() -> Iterator[Image.Image]:
            for number, frame in enumerate(snapshot.frames):
                progress.report(progress.Progress(number / len(rows), f"Drawing frame {number + 1} of {len(rows)}"))
                canvas.restore_region(background)
                for artist in sorted(picture.show(frame), key=Artist.get_zorder):
                    picture.figure.draw_artist(artist)
                    artist.remove()
                image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
                yield image.quantize(255, Image.Quantize.FASTOCTREE)

        lasting_ms = min(max(1e3 * snapshot.scene.video.slot_s * rows.step, 20), 1000)
        next(frames := images()).save(
            scratch,
            "GIF",
            save_all=True,
            append_images=frames,
            duration=lasting_ms,
            loop=0,
            optimize=False,
            comment=mark(PICTURE),
        )


def save_page(result: Result, out: Path, name: str) -> None:
    metrics = result.metrics
    frame = result.shown.frames[0]
    means = {
        "Headset bitrate (Mbps)": metrics.headset_mbps,
        "Utility": metrics.utility,
        "Users served (%)": 100 * metrics.served,
        "Sum-rate (bit/s/Hz)": metrics.sum_rate,
    }
    means |= {"Common rate (bit/s/Hz)": metrics.common_rate, "Saturated slots (%)": 100 * np.asarray(metrics.saturated)}
    each_user = metrics.headset_mbps, metrics.bitrate_mbps, metrics.common_mbps, 100 * metrics.served
    by_user = zip(*(values.mean(0) for values in each_user), strict=True)
    users = [["User", "Headset bitrate (Mbps)", "One tile (Mbps)", "Its common part (Mbps)", "Served (%)"]]
    users += [[str(n + 1), *(f"{value:.1f}" for value in values)] for n, values in enumerate(by_user)]
    with styled(sans=True):
        room, tiles, plots = (inline_svg(Picture(result, view).still()) for view in ("room", "tiles", "plots"))
    notes = [as_drawn(frame.scene).scenario.notes or "", *frame.scene.notes(int(result.slots[-1]))]
    reasons = (
        []
        if isinstance(frame.scene, StoredScene)
        else [f"User {n + 1}: {what_limits(frame, n)} {what_the_irs_does(frame, n)}" for n in range(len(users) - 1)]
    )
    parts = [
        f"<h2>Means over {len(result.slots):,} slots</h2>",
        *(f"<p>{html.escape(words)}</p>" for words in (_about(frame), *notes) if words),
        table_html([list(means), [f"{np.mean(values):.1f}" for values in means.values()]]) + table_html(users) + plots,
        f"<h3>One slot</h3>{room}{tiles}<ul>{''.join(f'<li>{html.escape(words)}</li>' for words in reasons)}</ul>",
    ]
    if isinstance(frame.scene, Scene):
        scenario = html.escape(to_toml(for_sharing(frame.scene)))
        parts.append(f"<details><summary>The scenario</summary><pre>{scenario}</pre></details>")
    save_sealed(page(name, "\n".join(parts), f"Simulated with Beamroom {version('beamroom')}."), out, PAGE)
