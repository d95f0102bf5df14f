"""The tiles and the plots in matplotlib. What changes with the slot is returned, for animation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from beamroom.model.metrics.quantities import QUANTITIES, curve_rows, curve_titles
from beamroom.plotting.looks import INK, is_crowd, shading, user_colour
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom.video.tiles import viewport_outlines

_GREYS = LinearSegmentedColormap.from_list("tiles", ["#f4f6f9", "#8b95a7"])
_TURNS_DEG = (-360, 0, 360)  # a viewport that crosses the map's edge shows at both sides
_FEW_POINTS = 30  # a curve with fewer has a dot at each


def tile_axes(axes: Axes, frame: Frame, mode: str) -> None:
    """Set up the tile map's axes and colour bar, which stay the same from slot to slot."""
    axes.set(xlim=(-180, 180), ylim=(-90, 90), xticks=range(-180, 181, 90), yticks=(-90, 0, 90), aspect="equal")
    axes.set(xlabel="Longitude (°)", ylabel="Latitude (°)")
    _, top, unit = shading(frame, mode)
    bar = axes.inset_axes((1.02, 0, 0.03, 1))
    blank = axes.pcolormesh([[np.nan]], cmap=_GREYS, norm=Normalize(0, top))
    scale = axes.figure.colorbar(blank, bar, label=unit if mode == "Viewers" else f"{mode} ({unit})")
    scale.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]


def _viewports(frame: Frame, gaze_deg: np.ndarray, style: str = "solid") -> LineCollection:
    """The outline of each user's view in that direction. Stored channels have none."""
    outlines = []
    colours = []
    if isinstance(frame.scene, Scene):
        for user, outline in enumerate(viewport_outlines(gaze_deg, frame.scene.video, roll_deg=frame.poses.roll_deg)):
            for turn_deg in _TURNS_DEG:
                outlines.append(outline + np.array([turn_deg, 0]))
                colours.append(user_colour(user))
    return LineCollection(outlines, colors=colours, linewidths=1, linestyles=style)


def tiles(axes: Axes, frame: Frame, mode: str) -> list[Artist]:
    """Draw one slot's shaded tiles, viewports and gazes. A crowd has only a dot for each gaze."""
    video = frame.scene.video
    shades = shading(frame, mode)
    longitudes = np.linspace(-180, 180, video.tile_columns + 1)
    latitudes = np.linspace(90, -90, video.tile_rows + 1)
    grid = shades.values.reshape(video.tile_rows, video.tile_columns)
    mesh = axes.pcolormesh(
        longitudes, latitudes, grid, cmap=_GREYS, vmin=0, vmax=shades.top, edgecolors="white", linewidth=0.5
    )
    if is_crowd(users := len(frame.requests)):
        x, y = frame.poses.gaze_deg.T
        return [mesh, axes.scatter(x, y, s=2, c=[user_colour(user) for user in range(users)])]
    drawn: list[Artist] = [mesh, axes.add_collection(_viewports(frame, frame.poses.gaze_deg), autolim=False)]
    if (forecast := frame.poses.forecast) and video.lookahead_ms:
        drawn.append(axes.add_collection(_viewports(frame, forecast.gaze_deg, "dotted"), autolim=False))
    for user, (x, y) in enumerate(frame.poses.gaze_deg):
        disc = {"boxstyle": "circle,pad=0.15", "facecolor": user_colour(user), "edgecolor": "none"}
        drawn.append(axes.text(x, y, str(user + 1), ha="center", va="center", color="white", size="small", bbox=disc))
    return drawn


def plot_axes(figure: Figure, stations: int, **spacing: float) -> list[Axes]:
    """Make axes for each curve, labelled with its name."""
    layout: Any = curve_rows(stations)
    by_name = figure.subplot_mosaic(layout, sharex=True, gridspec_kw=spacing)
    return [by_name[name] for name in curve_titles(stations)]


def plots(grid: list[Axes], x: np.ndarray, x_label: str, curves: Mapping[str, np.ndarray], gaps: np.ndarray) -> None:
    """Draw the curves on the axes from `plot_axes`, with a break before each of the rows `gaps`."""
    broken_x = np.insert(x.astype(float), gaps, np.nan)
    for axes in grid:
        name = str(axes.get_label())
        values = np.insert(curves[name].reshape(len(x), -1).astype(float), gaps, np.nan, 0)
        for n, column in enumerate(values.T):
            colour = user_colour(n) if curves[name].ndim > 1 else INK
            axes.plot(
                broken_x,
                column,
                color=colour,
                linewidth=0.7,
                marker="." if len(x) < _FEW_POINTS else "",
                markersize=3,
                label=str(n + 1),
            )
        axes.set_title(QUANTITIES[name].label, loc="left", size="medium", pad=3)
        axes.grid(linewidth=0.3, color="#d0d6e0")
        axes.margins(x=0.01)
        if name == "station":
            axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        elif name == "airtime_percent":
            axes.set_ylim(0, 105)
        if (place := axes.get_subplotspec()) and place.is_last_row():
            axes.set_xlabel(x_label)
