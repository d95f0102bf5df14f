"""A result as a picture or an animation."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from beamroom.common.outputs import PICTURE, save_figure
from beamroom.io.result_file import ResultFile
from beamroom.model.objectives import UTILITY
from beamroom.playback.history import curve_values, station_curves
from beamroom.plotting import views
from beamroom.plotting.animation import save_gif
from beamroom.plotting.camera import Camera
from beamroom.plotting.figures import COLUMN_MM, MM_PER_INCH, styled
from beamroom.plotting.looks import INK, MUTED
from beamroom.plotting.perspective import Perspective
from beamroom.plotting.sketch import as_drawn
from beamroom.simulation.frames import Frame
from beamroom.simulation.radios import is_what_if, standard_of
from beamroom.simulation.scene import StoredScene

_MOST_POINTS = 4000  # of a curve; a longer run is drawn from every so many slots
_GAP_POINTS = 20  # a curve is broken where more points than this are missing
_MOST_USERS_IN_LEGEND = 12


class _Box(NamedTuple):
    """A part of a figure, in fractions of its size."""

    left: float
    bottom: float
    width: float
    height: float


class _Layout(NamedTuple):
    """Where a view's parts lie. It lacks those that are None."""

    width_in: float
    height_in: float
    room: _Box | None = None
    caption_top: float = 0.0  # of the words that go with the room
    tiles: _Box | None = None
    plots: dict[str, float] | None = None  # the keywords of their grid


_LAYOUTS = {
    "window": _Layout(
        width_in=12,
        height_in=6.75,
        room=_Box(left=0.01, bottom=0.42, width=0.58, height=0.52),
        caption_top=0.975,
        tiles=_Box(left=0.645, bottom=0.5, width=0.3, height=0.4),
        plots={"left": 0.04, "right": 0.98, "top": 0.385, "bottom": 0.065, "hspace": 0.33, "wspace": 0.17},
    ),
    "room": _Layout(
        width_in=7.16, height_in=4.4, room=_Box(left=0, bottom=0.04, width=1, height=0.88), caption_top=0.04
    ),
    "plots": _Layout(
        width_in=7.16,
        height_in=3.6,
        plots={"left": 0.06, "right": 0.98, "top": 0.86, "bottom": 0.11, "hspace": 0.33, "wspace": 0.25},
    ),
    "tiles": _Layout(
        width_in=COLUMN_MM / MM_PER_INCH, height_in=1.75, tiles=_Box(left=0.14, bottom=0.23, width=0.68, height=0.72)
    ),
}


def _headline(frame: Frame) -> str:
    scene = frame.scene
    metrics = frame.metrics
    when = f"Slot {frame.slot}" if isinstance(scene, StoredScene) else f"{scene.time_s(frame.slot):.1f} s"
    words = f"{when}: utility {metrics.utility:.1f}, {metrics.served.sum()} of {len(metrics.served)} served"
    if frame.solution.turns > 1:
        words += f" in {frame.solution.turns} turns"
    if metrics.saturated:
        words += ", saturated"
    return words


def scene_and_solver(frame: Frame) -> str:
    """A line on where a frame's channels came from, and how it was solved."""
    scene = frame.scene
    settings = frame.settings
    if isinstance(scene, StoredScene):
        where = "own channels, in a sketched room"
    else:
        where = f"{scene.model.label}, {scene.audience_label}"
    solver = f"{settings.solver_label} (lifted)" if frame.solution.lifted else settings.solver_label
    words = f"{where}; {solver}, {settings.scheme}"
    if standard := standard_of(scene):
        words += f" on {standard.name}" + " (a what-if)" * is_what_if(standard, settings.scheme)
    if settings.objective != UTILITY.name:
        words += f", {settings.objective}"
    if settings.phases != "optimised":
        words += f", phases {settings.phases}"
    return words


class Picture:
    """One view of a result. `show` draws a frame's moving parts over it."""

    def __init__(self, result: ResultFile, view: str, tile_mode: str) -> None:
        layout = _LAYOUTS[view]
        self.result = result
        self.tile_mode = tile_mode
        self.figure = Figure((layout.width_in, layout.height_in), facecolor="white")
        self._room = self._add_room(layout.room, layout.caption_top) if layout.room else None
        self._tiles = self._add_tiles(layout.tiles) if layout.tiles else None
        self._plots = self._add_plots(layout.plots) if layout.plots else []
        if view == "plots" and result.users <= _MOST_USERS_IN_LEGEND:
            self._add_legend()

    def _add_room(self, box: _Box, caption_top: float) -> Perspective:
        shown = self.result.shown
        camera = Camera()
        if shown.camera is not None:
            camera.restore(shown.camera)
        caption = scene_and_solver(shown.frames[0])
        self.figure.text(0.99, caption_top, caption, ha="right", va="top", color=MUTED, size="small")
        scene = as_drawn(shown.scene)
        return Perspective(self.figure.add_axes(box), scene.scenario, camera, scene.movement.replays)

    def _add_tiles(self, box: _Box) -> Axes:
        axes = self.figure.add_axes(box)
        views.tile_axes(axes, self.result.shown.frames[0], self.tile_mode)
        return axes

    def _add_plots(self, grid: dict[str, float]) -> list[Axes]:
        result = self.result
        values = curve_values(result.metrics)
        if stations := result.stations:
            values |= station_curves(stations.user_station, stations.airtime)
        plots = views.plot_axes(self.figure, stations.airtime.shape[1] if stations else 1, **grid)
        stride = math.ceil(len(result.slots) / _MOST_POINTS)
        curves = {name: np.asarray(curve)[::stride] for name, curve in values.items()}
        gaps = np.flatnonzero(np.diff(result.slots[::stride]) > _GAP_POINTS * stride) + 1
        x_label = "Slot" if result.time_s is None else "Time (s)"
        views.plots(plots, result.times[::stride], x_label, curves, gaps)
        return plots

    def _add_legend(self) -> None:
        self.figure.legend(
            self._plots[0].lines,
            [f"User {user + 1}" for user in range(self.result.users)],
            loc="upper center",
            ncols=self.result.users,
            frameon=False,
            handlelength=1,
            columnspacing=0.9,
            handletextpad=0.4,
        )

    def show(self, frame: Frame) -> list[Artist]:
        """Draw a frame, and return what was drawn."""
        drawn: list[Artist] = []
        if self._room:
            drawn += self._room.show(frame)
            drawn.append(self.figure.text(0.01, 0.98, _headline(frame), va="top", size="large", color=INK))
        if self._tiles:
            drawn += views.tiles(self._tiles, frame, self.tile_mode)
        now = float(self.result.times[self.result.row_of(frame.slot)])
        drawn += [axes.axvline(now, color=MUTED, linewidth=0.7) for axes in self._plots]
        return drawn

    def still(self) -> Figure:
        """The figure, with the slot on show unless it has only plots."""
        if self._room or self._tiles:
            self.show(self.result.shown.frames[0])
        return self.figure


def save_picture(result: ResultFile, view: str, tile_mode: str, out: Path, width_px: int) -> None:
    """Write a PNG, PDF or SVG file."""
    with styled(sans=view in ("window", "room")):
        save_figure(Picture(result, view, tile_mode).still(), out, PICTURE, dpi=width_px / _LAYOUTS[view].width_in)


def _images(picture: Picture, rows: range) -> Iterator[Image.Image]:
    """An image of each row's frame. What stands still is drawn once."""
    canvas = FigureCanvasAgg(picture.figure)
    canvas.draw()
    background = canvas.copy_from_bbox(picture.figure.bbox)
    for frame in picture.result.frames(rows):
        canvas.restore_region(background)
        for artist in sorted(picture.show(frame), key=Artist.get_zorder):
            picture.figure.draw_artist(artist)
            artist.remove()
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def save_animation(result: ResultFile, view: str, tile_mode: str, out: Path, width_px: int, rows: range) -> None:
    """Write a GIF file of these rows, in which a frame lasts as long as its slots."""
    with styled(sans=True):
        picture = Picture(result, view, tile_mode)
        picture.figure.set_dpi(width_px / _LAYOUTS[view].width_in)
        save_gif(_images(picture, rows), len(rows), result.shown.scene.video.slot_s * rows.step, out)
