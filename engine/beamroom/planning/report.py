"""The decision on one page: as self-contained HTML, and as PDF. Both are set from the same words and picture."""

import html
import textwrap
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox

from beamroom.common.errors import InputError, counted
from beamroom.common.files import printable
from beamroom.common.notes import Topic
from beamroom.common.outputs import REPORT_PAGE, REPORT_PDF, claim, save_figure, save_sealed
from beamroom.io.pages import page, table_html
from beamroom.planning.decision import HARDWARE, Decision, Option
from beamroom.planning.placement import position_of
from beamroom.plotting.chart import Point, error_bars
from beamroom.plotting.figures import inline_svg, styled

_COLUMNS = {"worst_headset_mbps": "Worst headset (Mbps)", "served": "Users served", "time_at_target": "Time at target"}
_KINDS = {".html": REPORT_PAGE, ".pdf": REPORT_PDF}
_NOT_EVALUATED = [
    "Combinations of these options, a second base station or panel, and other makes of headset.",
    "Reflections after the first, furniture that is not in the scene, and interference from other networks.",
    "Latency, the uplink, the time to switch the panel's phases, and how fast channel estimates grow old.",
    "Installation, power and upkeep, beyond the prices given. Nothing here has been checked against a site survey.",
]
_INK, _PALE, _ACCENT, _VIOLET = "#1c2330", "#c5ccd8", "#2468d8", "#6f4fd1"


class Words(NamedTuple):
    title: str
    headline: str
    reason: str
    table: list[list[str]]  # the header first
    lists: dict[str, list[str]]
    footer: str


def _cell(option: Option, hardware: str, metric: str) -> str:
    estimate = option.figure(hardware, metric)
    if metric == "worst_headset_mbps":
        return estimate.text(1 if estimate.mean < 100 else 0)
    return estimate.in_percent().text(0, "%")


def _place(option: Option) -> str:
    return ", ".join(f"{value:.1f}" for value in position_of(option.scenario, option.placed)) if option.placed else ""


def words_of(decision: Decision, name: str) -> Words:
    scene = decision.design.scene
    question = decision.question
    options = decision.options
    scenario = decision.design.scenario
    priced = bool(question.prices)
    radio, video, room = scenario.radio, scenario.video, scenario.room
    table = [
        [
            "Option",
            "Placed at (m)",
            *["Price"] * priced,
            *(f"{title}, {h}" for h in HARDWARE for title in _COLUMNS.values()),
        ]
    ]
    for option in options:
        price = "" if option.price is None else f"{option.price:,.10g}"
        table.append([option.name + " *" * decision.meets_goal(option), _place(option), *[price] * priced])
        table[-1] += [_cell(option, hardware, metric) for hardware in HARDWARE for metric in _COLUMNS]
    panels = " and ".join(f"a {p.rows}x{p.columns} panel" for p in scenario.irs[:3]) + " and more" * (
        len(scenario.irs) > 3
    )
    pilots = max(option.scenario.pilot_ms for option in options) / video.window_ms
    boxes = counted(len(scenario.obstacles), "obstacle")
    phases = f"{question.phase_bits:g}-bit" if question.phase_bits else "continuous"
    content = "one shared video" if scenario.picture_count == 1 else f"{scenario.picture_count} separate pictures"
    knowledge = f"a CSI error of {radio.csi_error:g}" if radio.csi_error else "perfect channel knowledge"
    assumed = [
        f"As it is, the room is {' x '.join(f'{side:g}' for side in room.size_m)} m with {room.walls} walls, "
        f"{counted(len(scenario.users), 'user')}, {boxes}, "
        f"{counted(scenario.base_station.antennas, 'antenna')} and {panels or 'no panel'}."
        + " Each panel option replaces what is there."
        * bool(panels),
        f"{radio.carrier_ghz:g} GHz, {radio.bandwidth_mhz:g} MHz, {radio.power_dbm:g} dBm, "
        f"{100 * scenario.airtime:.3g}% airtime, "
        f"the {decision.design.settings.scheme} scheme and {knowledge}. Users watch {content}, at "
        f"{video.bitrates_mbps[0]:g} to {video.bitrates_mbps[-1]:g} Mbps a tile ({scene.audience_label}).",
        f"Realistic hardware has {phases} phases, {question.loss_db:g} dB of reflection loss, at most "
        f"{question.rate_cap:g} bit/s/Hz a stream, and a {question.pilot_us:g} µs pilot from each user for every "
        f"{radio.pilot_group} elements (up to {pilots:.0%} of the window). Ideal hardware has none of these.",
        f"Places come from a search on realistic hardware. Figures are means with 95% intervals over {question.draws} "
        "other draws of the audience, which all options share. A headset's bitrate is that of all its tiles together, "
        "and the worst headset is the one with the lowest mean.",
        f"* meets the goal on realistic hardware: 99% of users served, and {decision.target_mbps:g} Mbps a tile "
        f"for {question.goal:.0%} of the time.",
        *(note for note in scene.notes(0) if note.topic is not Topic.TRACE_TIMING),
    ]
    lists = {"Assumptions": assumed, "Not evaluated": _NOT_EVALUATED}
    return Words(
        f"What to buy for {printable(name)}",
        *decision.conclusion,
        table,
        lists,
        f"Simulated with Beamroom {version('beamroom')}, {date.today()}.",
    )


def _plan(axes: Axes, option: Option) -> None:
    scenario = option.scenario
    width, depth, _ = scenario.room.size_m
    axes.add_patch(Rectangle((0, 0), width, depth, facecolor="#f1f3f7", edgecolor=_INK, linewidth=1))
    for box in scenario.obstacles:
        (x, y, _), (wide, deep, _) = box.centre_m, box.size_m
        axes.add_patch(Rectangle((x - wide / 2, y - deep / 2), wide, deep, facecolor="#98a2b4"))
    for things, label, marker, colour in (
        (scenario.users, "user", "o", _ACCENT),
        ([scenario.base_station], "base station", "^", _INK),
        (scenario.irs, "IRS", "s", _VIOLET),
    ):
        if things:
            axes.plot(
                *zip(*(thing.position_m[:2] for thing in things), strict=True),
                marker,
                color=colour,
                label=label,
                markersize=6,
                clip_on=False,
            )
    axes.set(
        xlim=(0, width), ylim=(0, depth), aspect="equal", xlabel="x (m)", ylabel="y (m)", title=option.name.capitalize()
    )
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False, handletextpad=0.1, borderaxespad=0)


def _draw(figure: Figure, decision: Decision, bottom: float, height: float) -> None:
    bars = figure.add_axes((0.2, bottom + 0.17 * height, 0.34, 0.7 * height))
    for shift, hardware, colour in zip((-0.19, 0.19), HARDWARE, (_PALE, _ACCENT), strict=True):
        shares = [Point(each.name, each.figure(hardware, "time_at_target").in_percent()) for each in decision.options]
        means, reaches = error_bars(shares)
        places = [number + shift for number in range(len(means))]
        bars.barh(
            places,
            means,
            0.36,
            xerr=reaches,
            color=colour,
            label=hardware,
            error_kw={"linewidth": 0.7},
        )
    bars.axvline(100 * decision.question.goal, color=_INK, linestyle="--", linewidth=0.8, label="goal")
    bars.set_yticks(range(len(decision.options)), [option.name for option in decision.options])
    bars.set(xlim=(0, 100), xlabel=f"Time at {decision.target_mbps:g} Mbps a tile or more (%)")
    bars.invert_yaxis()
    bars.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, borderaxespad=0.1, columnspacing=1)
    _plan(figure.add_axes((0.61, bottom + 0.17 * height, 0.22, 0.7 * height)), decision.choice())


def as_html(decision: Decision, name: str) -> str:
    words = words_of(decision, name)
    with styled(sans=True):
        _draw(figure := Figure((8.27, 2.6)), decision, 0, 1)
        picture = inline_svg(figure)
    chosen = [option.name for option in decision.options].index(decision.choice().name)
    lists = (
        f"<h3>{title}</h3><ul>{''.join(f'<li>{html.escape(line)}</li>' for line in lines)}</ul>"
        for title, lines in words.lists.items()
    )
    body = f"<h2>{html.escape(words.headline)}</h2><p>{html.escape(words.reason)}</p>{table_html(words.table, chosen)}"
    return page(words.title, body + picture + "".join(lists), words.footer)


def _write_pdf(decision: Decision, name: str, path: Path) -> None:
    words = words_of(decision, name)
    figure = Figure((8.27, 11.69))
    top = 0.955

    def write(text: str, size: float, after: float = 0.6, indent: str = "", **style: Any) -> None:
        nonlocal top
        style.setdefault("color", _INK)
        for line in textwrap.wrap(
            text,
            int(925 / size),
            initial_indent=indent,
            subsequent_indent=" " * (len(indent) + bool(indent)),
            max_lines=5,
        ):
            figure.text(0.07, top, line, size=size, va="top", **style)
            top -= 1.35 * size / 842
        top -= after * size / 842

    write(words.title, 11, color="#5c6779")
    write(words.headline, 19, 0.3, weight="bold")
    write(words.reason, 10, 1)
    header, *rows = words.table
    height = 0.019 * (len(rows) + 2.4)
    axes = figure.add_axes((0.07, top - height, 0.86, height), frame_on=False, xticks=[], yticks=[])
    widths = [2.05, 1.4, *[0.75] * (len(header) - 8), *[1.45] * 6]
    table = axes.table(
        [[textwrap.fill(cell, 14) for cell in header], *rows], bbox=Bbox.unit(), colWidths=widths, cellLoc="right"
    )
    table.auto_set_font_size(False)
    for (row, column), cell in table.get_celld().items():
        chosen = row > 0 and decision.options[row - 1] is decision.choice()
        cell.visible_edges = "B"
        cell.set(edgecolor=_PALE, linewidth=0.6, height=2.4 if row == 0 else 1, fontsize=6.5)
        cell.set_text_props(ha="left" if column < 2 else "right", weight="bold" if chosen else "normal")
        cell.PAD = 0.03
    top -= height + 0.235
    _draw(figure, decision, top + 0.01, 0.215)
    for title, lines in words.lists.items():
        write(title, 10, 0.3, weight="bold")
        for line in lines[:8]:
            write(line, 8, 0.3, "• ")
        top -= 0.008
    figure.text(0.07, 0.03, words.footer, size=7.5, color="#5c6779")
    save_figure(figure, path, REPORT_PDF, words.title)


def claim_report(path: Path, force: bool = False) -> None:
    """Refuse, before the work is done, a name that the report could not or may not be written to."""
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"{path}: a report's name should end in .html or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"{path}: cannot write: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"{path}: cannot write: it is a folder")
    claim(path, _KINDS[path.suffix.lower()], force=force)


def twin_of(path: Path) -> Path:
    """The same report's name in the other of HTML and PDF."""
    return path.with_suffix(".pdf" if path.suffix.lower() == ".html" else ".html")


def is_free_for_report(path: Path) -> bool:
    """Whether nothing is there, or only an earlier report."""
    try:
        claim_report(path)
    except InputError:
        return False
    return True


def save_report(decision: Decision, name: str, path: Path, force: bool = False) -> None:
    """Write the report as HTML or PDF, by the ending of `path`."""
    claim_report(path, force)
    if path.suffix.lower() == ".html":
        save_sealed(as_html(decision, name), path, REPORT_PAGE)
    else:
        with styled(sans=True):
            _write_pdf(decision, name, path)
