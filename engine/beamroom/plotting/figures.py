"""Figures for papers: vector files at a journal's column width, in which no meaning rests on colour alone."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullFormatter

from beamroom.common.outputs import CHART, save_figure
from beamroom.io.pages import Html
from beamroom.io.tables import write_csv
from beamroom.plotting.chart import Chart, Point, error_bars

COLUMN_MM = 88.9  # IEEE's 3.5 inches
MM_PER_INCH = 25.4
_HEIGHT_PER_WIDTH = 0.66
_CAPTION_LETTERS_PER_MM = 1.05
_TICK_LETTERS = 56  # that fit along the x axis, for all its labels together
_FEWEST_TICK_LETTERS = 6
_MOST_EXACT_TICKS = 10  # up to so many evenly spaced values each get a tick
_GROUP_WIDTH = 0.84  # of a group of bars, where groups are 1 apart
_LONGEST_NAME = 60  # letters
_BAR_NAME_LETTERS = 22  # in a line beside a lying bar
_LYING_BAR_MM = 7
_LYING_MARGIN_MM = 20
_LEGEND_ROW_MM = 3.6
_LEGEND_LETTER_MM = 1.35
_LEGEND_HANDLE_MM = 11
_MOST_LEGEND_COLUMNS = 3
_STYLE = {
    "font.family": "STIXGeneral",  # it ships with matplotlib, and matches Times
    "font.size": 8,
    "legend.fontsize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "beamroom",
    "text.parse_math": False,  # names are the user's text
}
_DRAWING = threading.RLock()
_COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b88400", "#56b4e9")
_MARKERS = "os^Dv<>Ph"
_DASHES = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1)),
    (0, (5, 1, 1, 1)),
    (0, (2, 2)),
    (0, (7, 2)),
    (0, (3, 1, 1, 1, 1, 1)),
    (0, (1, 2)),
)
_FILLS = (
    ("#4d4d4d", ""),
    ("#9ecae1", "////"),
    ("#fdd0a2", "...."),
    ("#a1d99b", "xxxx"),
    ("#ffffff", ""),
    ("#f1b6da", "----"),
    ("#bdbdbd", "\\\\\\\\"),
)


@contextmanager
def styled(sans: bool = False) -> Iterator[None]:
    """Draw in Beamroom's style. matplotlib's settings are global, so only one thread draws at a time."""
    style = _STYLE | ({"font.family": "DejaVu Sans"} if sans else {})
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@contextmanager
def figure_file(stem: Path, width_mm: float, height_mm: float, caption: str) -> Iterator[Figure]:
    """A figure to draw on, which is then written as PDF and SVG."""
    with styled():
        figure = Figure((width_mm / MM_PER_INCH, height_mm / MM_PER_INCH), layout="constrained")
        yield figure
        if caption:
            lines = textwrap.fill(caption, int(width_mm * _CAPTION_LETTERS_PER_MM))
            figure.supxlabel(lines, fontsize=6, color="#555555")
        for suffix in ("pdf", "svg"):
            save_figure(figure, stem.with_name(f"{stem.name}.{suffix}"), CHART)
            figure.set_layout_engine("none")


def inline_svg(figure: Figure) -> Html:
    """The figure as a block for a page."""
    picture = io.StringIO()
    figure.savefig(picture, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    document = picture.getvalue()
    return Html(document[document.index("<svg") :])


def _flag(point: Point) -> str:
    marks = ""
    if point.saturated:
        marks += "†"
    if point.outage:
        marks += "‡"
    return marks


def _lines(axes: Axes, chart: Chart) -> list[Line2D]:
    """Draw a line for each series, and return their handles for a legend."""
    places = np.array(chart.xs if chart.numeric else range(len(chart.xs)))
    handles = []
    order = np.argsort(places)
    for points, colour, marker, dashes in zip(chart.series.values(), cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES)):
        means, reaches = error_bars(points)
        style: dict = {
            "color": colour,
            "linestyle": dashes if chart.numeric else "none",
            "linewidth": 1,
            "marker": marker,
            "markersize": 3.5,
            "markeredgewidth": 0.7,
        }
        axes.errorbar(places[order], means[order], reaches[:, order], elinewidth=0.6, capsize=1.5, **style)
        handles.append(Line2D([], [], **style))
        saturated = np.array([point.saturated for point in points])
        outage = np.array([point.outage for point in points])
        style.update(linestyle="none", markerfacecolor="white")
        axes.plot(places[saturated], means[saturated], **style, zorder=3)
        axes.plot(places[outage], means[outage], "x", color=colour, markersize=7, markeredgewidth=0.6, zorder=3)
    if not chart.numeric:
        letters = max(_TICK_LETTERS // len(places), _FEWEST_TICK_LETTERS)
        axes.set_xticks(places, [textwrap.fill(str(x), letters) for x in chart.xs])
        axes.margins(x=0.15)
    elif all(isinstance(x, int) for x in chart.xs):
        even = len(places) <= _MOST_EXACT_TICKS and len(set(np.diff(places[order]))) <= 1
        axes.xaxis.set_major_locator(FixedLocator(chart.xs) if even else MaxNLocator(6, integer=True))
    return handles


def _grouped_bars(axes: Axes, chart: Chart) -> list[BarContainer]:
    """Draw a group of bars at each x, and return the series' handles for a legend."""
    width = _GROUP_WIDTH / len(chart.series)
    handles = []
    for number, (points, (fill, hatch)) in enumerate(zip(chart.series.values(), cycle(_FILLS))):
        places = np.arange(len(points)) - _GROUP_WIDTH / 2 + (number + 0.5) * width
        means, reaches = error_bars(points)
        handles.append(
            axes.bar(
                places,
                means,
                width,
                yerr=reaches,
                color=fill,
                hatch=hatch,
                edgecolor="black",
                linewidth=0.4,
                error_kw={"linewidth": 0.5},
            )
        )
    axes.set_xticks(range(len(chart.xs)), map(str, chart.xs))
    return handles


def _named_bars(axes: Axes, chart: Chart) -> None:
    """Draw one bar for each variant, lying down so that its name has room."""
    points = [points[0] for points in chart.series.values()]
    means, reaches = error_bars(points)
    axes.barh(
        range(len(points)),
        means,
        0.65,
        xerr=reaches,
        color="#b8cfe0",
        edgecolor="black",
        linewidth=0.5,
        error_kw={"linewidth": 0.7, "capsize": 2},
        log=chart.log_y,
    )
    names = [
        textwrap.fill(name[:_LONGEST_NAME], _BAR_NAME_LETTERS) + _flag(point)
        for name, point in zip(chart.series, points, strict=True)
    ]
    axes.set_yticks(range(len(points)), names)
    axes.invert_yaxis()
    axes.set_xlabel(chart.y_label)
    axes.grid(axis="x", linewidth=0.3, color="#cccccc")


def _upright(figure: Figure, axes: Axes, chart: Chart, names: list[str], legend_columns: int) -> None:
    """Draw lines or standing bars, with a legend if there are several series."""
    handles: list = _grouped_bars(axes, chart) if chart.bars else _lines(axes, chart)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, yscale="log" if chart.log_y else "linear")
    axes.grid(axis="y", linewidth=0.3, color="#cccccc")
    if len(names) > 1:
        figure.legend(
            handles,
            names,
            loc="outside upper center",
            ncols=legend_columns,
            frameon=False,
            handlelength=2.8,
            columnspacing=1,
            borderpad=0,
        )


def _legend_columns(names: list[str], width_mm: float) -> int:
    column_mm = _LEGEND_LETTER_MM * max(map(len, names)) + _LEGEND_HANDLE_MM
    fitting = int(width_mm / column_mm)
    return max(min(fitting, _MOST_LEGEND_COLUMNS, len(names)), 1)


def save_chart(chart: Chart, stem: Path, width_mm: float = COLUMN_MM) -> None:
    """Write a chart as PDF and SVG, and its numbers as CSV."""
    write_csv(stem.with_name(f"{stem.name}.csv"), chart.rows())
    lying = chart.is_one_bar_each
    caption = "; ".join([chart.caption, *chart.flag_keys])
    names = [textwrap.fill(name, _LONGEST_NAME) for name in chart.series]
    columns = _legend_columns(names, width_mm)
    if lying:
        height_mm: float = _LYING_MARGIN_MM + _LYING_BAR_MM * len(names)
    else:
        height_mm = _HEIGHT_PER_WIDTH * width_mm + _LEGEND_ROW_MM * math.ceil(len(names) / columns)
    with figure_file(stem, width_mm, height_mm, caption) as figure:
        axes = figure.subplots()
        if lying:
            _named_bars(axes, chart)
        else:
            _upright(figure, axes, chart, names, columns)
        if chart.log_y:
            axis = axes.xaxis if lying else axes.yaxis
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
            axis.set_minor_formatter(NullFormatter())
