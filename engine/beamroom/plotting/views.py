"""The room, the tiles and the plots in matplotlib. What changes with the slot is returned, for animation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba
from matplotlib.figure import Figure

from beamroom.channels.physical.layout import surface_of
from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import (
    CURVE_TITLES,
    IRS_COLOUR,
    drawn_links,
    drawn_size_m,
    shading,
    true_size,
    user_colour,
    user_tag,
)
from beamroom.plotting.sketch import as_drawn, poses_as_drawn
from beamroom.scenario import Scenario
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom.video.tiles import viewport_outlines

INK, MUTED = "#1c2330", "#5c6779"
GREYS = LinearSegmentedColormap.from_list("tiles", ["#f4f6f9", "#8b95a7"])
_UP = np.array([0, 0, 1.0])
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_NORMALS = np.kron(np.eye(3), [[-1], [1]])


class Room:
    """Seen through the window's own camera. Solids are stacked by their distance from the eye."""

    def __init__(self, axes: Axes, scenario: Scenario, camera: Camera) -> None:
        self.axes = axes
        self.scenario = scenario
        self.camera = camera
        width_in, height_in = axes.get_position().size * axes.figure.get_size_inches()  # type: ignore[union-attr]
        camera.room = np.array(scenario.room.size_m)
        camera.viewport = 72 * np.array([width_in, height_in])
        axes.set(xlim=(0, camera.viewport[0]), ylim=(camera.viewport[1], 0))
        axes.set_axis_off()
        self.eye = camera.frame()[0]
        size = camera.room
        faces = ((_CORNERS + 0.5) * size)[_FACES[:5]]
        far = [face for face, normal in zip(faces, _NORMALS, strict=False) if (self.eye - face[0]) @ normal < 0]
        self._polygons(far, ["#e6e9ef" if not face[:, 2].any() else "#d3d9e3" for face in far], 0, "white")
        ranges = np.array([scenario.zone_of(user) for user in scenario.users])
        zones = [np.column_stack((x[[0, 1, 1, 0]], y[[0, 0, 1, 1]], np.zeros(4))) for x, y in ranges]
        self._polygons(zones, [to_rgba(user_colour(n), 0.14) for n in range(len(zones))], 0.5, "none")
        for at, text in (((0.5, 0, 0), f"x: {size[0]:g} m"), ((0, 0.5, 0), f"y: {size[1]:g} m")):
            side = np.where(np.equal(at, 0) & (self.eye > size / 2), 1.07, -0.07) * np.equal(at, 0) * (1, 1, 0)
            self._text((at + side) * size, text, color=MUTED, va="center")

    def _depth(self, point: np.ndarray) -> float:
        return 2 + 1 / (1 + float(np.linalg.norm((point - self.eye)[:2])))

    def _polygons(self, corners: list, colours: list, order: float, edge: str) -> Artist:
        flat = [self.camera.project(each)[0] for each in corners]
        return self.axes.add_collection(
            PolyCollection(flat, facecolors=colours, edgecolors=edge, linewidths=0.4, zorder=order), False
        )

    def _text(self, point: np.ndarray, text: str, **style: Any) -> Artist:
        x, y = self.camera.project(np.array(point))[0]
        usual: dict[str, Any] = {"ha": "center", "va": "bottom", "zorder": 5, "clip_on": True}
        return self.axes.text(x, y, text, **usual | style)

    def _lines(self, segments: list, order: float, **style: Any) -> Artist:
        flat = self.camera.project(np.array(segments))[0]
        return self.axes.add_collection(LineCollection(list(flat), zorder=order, **style), False)

    def fixtures(self) -> list[Artist]:
        scenario = self.scenario
        drawn = []
        for box in scenario.obstacles:
            faces = (box.centre_m + _CORNERS * box.size_m)[_FACES]
            seen = [i for i in range(6) if (self.eye - faces[i, 0]) @ _NORMALS[i] > 0]
            shades = [("#98a2b4", "#828da1", "#b4bcca")[i // 2] for i in seen]
            drawn.append(self._polygons(list(faces[seen]), shades, self._depth(np.array(box.centre_m)), "none"))
        for panel in scenario.irs:
            (centre, right, _) = surface_of(scenario, panel)
            (width, height) = drawn_size_m(scenario, panel)
            corners = centre + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2 @ [right * width, _UP * height]
            drawn.append(self._polygons([corners], [to_rgba(IRS_COLOUR, 0.55)], self._depth(centre), IRS_COLOUR))
            drawn.append(
                self._text(
                    centre - _UP * (height / 2 + 0.15),
                    f"IRS, really {true_size(scenario, panel)}",
                    color=IRS_COLOUR,
                    va="top",
                    size="small",
                    bbox={"facecolor": "white", "alpha": 0.85, "edgecolor": "none", "pad": 1},
                )
            )
        station = np.array(scenario.base_station.position_m)
        drawn += self.axes.plot(
            *self.camera.project(station)[0], "v", color=INK, markersize=9, zorder=4, scalex=False, scaley=False
        )
        drawn.append(self._lines([(station, station * (1, 1, 0))], 1, colors=MUTED, linewidths=0.5, linestyles=":"))
        label = self.axes.annotate(
            "Base station",
            tuple(self.camera.project(station)[0]),
            (0, 7),
            textcoords="offset points",
            ha="center",
            color=INK,
            size="small",
            zorder=5,
        )
        return [*drawn, label]

    def people(self, frame: Frame) -> list[Artist]:
        heads = poses_as_drawn(frame.scene, frame.poses).head_m
        links = drawn_links(self.scenario, heads, frame.links)
        colours = [IRS_COLOUR if link.by_irs else user_colour(link.user or 0) for link in links]
        widths = [0.4 * link.width for link in links]
        dashes = ["--" if link.blocked else "-" for link in links]
        drawn = [
            self._lines(
                [link[:2] for link in links], 3.5, colors=colours, linewidths=widths, linestyles=dashes, alpha=0.8
            )
        ]
        for n, (head, facing) in enumerate(zip(heads, as_drawn(frame.scene).facing(frame.poses.gaze_deg), strict=True)):
            colour = user_colour(n) if frame.metrics.served[n] else "#98a2b4"
            scale = float(self.camera.project(head)[1])
            limbs = [(head * (1, 1, 0.08), head - 0.4 * _UP), (head, head + 0.6 * facing)]
            drawn.append(
                self._lines(
                    limbs, self._depth(head), colors=colour, linewidths=(0.3 * scale, 0.08 * scale), capstyle="round"
                )
            )
            tag = {"boxstyle": "round,pad=0.2", "facecolor": colour, "edgecolor": "white", "linewidth": 0.5}
            drawn.append(
                self._text(
                    head,
                    user_tag(frame.metrics, n),
                    va="center",
                    color="white",
                    size="small",
                    bbox=tag,
                )
            )
        return drawn


def tile_axes(axes: Axes, frame: Frame, mode: str) -> None:
    axes.set(xlim=(-180, 180), ylim=(-90, 90), xticks=range(-180, 181, 90), yticks=(-90, 0, 90), aspect="equal")
    axes.set(xlabel="Longitude (°)", ylabel="Latitude (°)")
    _, top, unit = shading(frame, mode)
    bar = axes.inset_axes((1.02, 0, 0.03, 1))
    scale = axes.figure.colorbar(
        axes.pcolormesh([[np.nan]], cmap=GREYS, norm=Normalize(0, top)),
        bar,
        label=unit if mode == "Viewers" else f"{mode} ({unit})",
    )
    scale.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]


def tiles(axes: Axes, frame: Frame, mode: str) -> list[Artist]:
    video = frame.scene.video
    shades = shading(frame, mode)
    edges = np.linspace(-180, 180, video.tile_columns + 1), np.linspace(90, -90, video.tile_rows + 1)
    grid = shades.values.reshape(video.tile_rows, video.tile_columns)
    drawn: list[Artist] = [
        axes.pcolormesh(*edges, grid, cmap=GREYS, vmin=0, vmax=shades.top, edgecolors="white", linewidth=0.5)
    ]
    outlines = list(viewport_outlines(frame.poses.gaze_deg, video)) if isinstance(frame.scene, Scene) else []
    shifted = [outline + np.array([shift, 0]) for outline in outlines for shift in (-360, 0, 360)]
    drawn.append(
        axes.add_collection(
            LineCollection(shifted, colors=[user_colour(n // 3) for n in range(len(shifted))], linewidths=1), False
        )
    )
    for n, (x, y) in enumerate(frame.poses.gaze_deg):
        disc = {"boxstyle": "circle,pad=0.15", "facecolor": user_colour(n), "edgecolor": "none"}
        drawn.append(axes.text(x, y, str(n + 1), ha="center", va="center", color="white", size="small", bbox=disc))
    return drawn


def plot_axes(figure: Figure, **spacing: float) -> list[Axes]:
    """One for each curve. The first is twice as tall, and the others fill two rows of three beside it."""
    lead, *others = CURVE_TITLES
    layout: Any = [[lead, *others[:3]], [lead, *others[3:]]]
    by_name = figure.subplot_mosaic(layout, sharex=True, gridspec_kw=spacing)
    return [by_name[name] for name in CURVE_TITLES]


def plots(grid: list[Axes], x: np.ndarray, x_label: str, curves: Mapping[str, np.ndarray], gaps: np.ndarray) -> None:
    """grid: from `plot_axes`. gaps: the rows before which the curves are broken."""
    for axes, (name, title) in zip(grid, CURVE_TITLES.items(), strict=True):
        values = np.insert(curves[name].reshape(len(x), -1).astype(float), gaps, np.nan, 0)
        for n, column in enumerate(values.T):
            colour = user_colour(n) if curves[name].ndim > 1 else INK
            axes.plot(
                np.insert(x.astype(float), gaps, np.nan),
                column,
                color=colour,
                linewidth=0.7,
                marker="." if len(x) < 30 else "",
                markersize=3,
                label=str(n + 1),
            )
        axes.set_title(title, loc="left", size="medium", pad=3)
        axes.grid(linewidth=0.3, color="#d0d6e0")
        axes.margins(x=0.01)
    for axes in (grid[0], *grid[-3:]):
        axes.set_xlabel(x_label)
