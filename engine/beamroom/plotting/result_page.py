"""A result as a web page."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np

from beamroom.common.outputs import PAGE, save_sealed
from beamroom.io import pages
from beamroom.io.networks import StationRows
from beamroom.io.rebuilding import can_be_rebuilt
from beamroom.io.result_file import ResultFile
from beamroom.io.trace_location import for_sharing
from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.link_budget.glitch_list import explained, glitches_among
from beamroom.model.glitches import GlitchFigures, resolution_note
from beamroom.model.metrics import FIGURES, FRACTION
from beamroom.model.metrics.percentiles import fifth_of
from beamroom.model.metrics.quantities import QUANTITIES
from beamroom.plotting.figures import inline_svg, styled
from beamroom.plotting.pictures import Picture, scene_and_solver
from beamroom.plotting.sketch import as_drawn
from beamroom.plotting.turns import listed_users, turns_of
from beamroom.scenario import to_toml
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene

# Each is a field of the evaluator's `Metrics`.
_OVERALL = ("headset_mbps", "utility", "served", "sum_rate", "common_rate", "saturated")
_BY_USER = ("headset_mbps", "bitrate_mbps", "common_mbps")
_MOST_GLITCHES = 30


def _mean_and_fifth(values: np.ndarray) -> str:
    return f"{np.mean(values):.1f} ({fifth_of(values):.1f})"


def _overall_table(result: ResultFile) -> pages.Html:
    columns = {}
    for name in _OVERALL:
        metric = FIGURES[name]
        values = getattr(result.metrics, name)
        if metric.range == FRACTION:
            columns[f"{metric.title} (%)"] = 100 * values.reshape(len(values), -1).mean(1)
        else:
            columns[metric.label] = values
    if result.missed_view is not None:
        columns[f"{FIGURES['missed_view'].title} (%)"] = 100 * result.missed_view
    if result.turns is not None:
        columns[FIGURES["turns"].label] = result.turns
    return pages.table_html([list(columns), [_mean_and_fifth(values) for values in columns.values()]])


def _user_table(result: ResultFile) -> pages.Html:
    columns = {QUANTITIES[name].label: getattr(result.metrics, name) for name in _BY_USER}
    if result.metrics.mcs is not None:
        columns |= {QUANTITIES[name].label: getattr(result.metrics, name) for name in ("mcs", "phy_mbps")}
        columns[FIGURES["throughput_mbps"].label] = result.metrics.supply_mbps
    if result.missed_view is not None:
        columns[f"{FIGURES['missed_view'].title} (%)"] = 100 * result.missed_view
    header = ["User", *columns, f"{QUANTITIES['served'].label} (%)", f"{FIGURES['time_in_glitch'].title} (%)"]
    rows = [
        [
            str(user + 1),
            *(_mean_and_fifth(values[:, user]) for values in columns.values()),
            *(f"{100 * np.mean(flags[:, user] > 0):.1f}" for flags in (result.metrics.served, result.symptoms)),
        ]
        for user in range(result.users)
    ]
    if stations := result.stations:
        header += ["Station (% of the time)", "Handovers"]
        for row, own in zip(rows, stations.user_station.T, strict=True):
            shares = enumerate(np.bincount(own) / len(own), 1)
            row += [
                ", ".join(f"{n} ({100 * share:.0f})" for n, share in shares if share),
                str(np.diff(own).astype(bool).sum()),
            ]
    return pages.table_html([header, *rows])


def _station_table(stations: StationRows) -> pages.Html:
    rows = [
        [
            n + 1,
            channel,
            f"{100 * stations.airtime[:, n].mean():.1f}",
            f"{(stations.user_station == n).sum(1).mean():.1f}",
        ]
        for n, channel in enumerate(stations.channel[0].tolist())
    ]
    return pages.table_html([["Station", "Channel", "Airtime (%)", "Users"], *rows])


def _glitches(result: ResultFile) -> Iterator[pages.Html]:
    frame = result.shown.frames[0]
    slot_s = frame.scene.video.slot_s
    yield pages.subheading_html("Glitches")
    if (np.diff(result.slots) == 1).all():
        figures = str(GlitchFigures.of(result.symptoms.T, slot_s)).capitalize()
    else:
        figures = "Some slots were passed over, so they are not counted"
    yield pages.paragraph_html(f"{figures}. {resolution_note(slot_s)}")
    found = glitches_among(result.slots, result.symptoms)
    if found and can_be_rebuilt(frame):
        longest = sorted(found, key=lambda glitch: -len(glitch.slots))[:_MOST_GLITCHES]
        if len(longest) < len(found):
            yield pages.paragraph_html(f"These are the longest {len(longest)} of {len(found):,}.")
        rows = [
            [each["user"], f"{each['start_s']:g}", f"{each['length_s']:g}", each["symptom"], each["cause"]]
            for each in explained(longest, result.frames_of)
        ]
        yield pages.table_html([["User", "Start (s)", "Length (s)", "Symptom", "Cause"], *rows])


def _turn_table(frame: Frame) -> pages.Html:
    turns = turns_of(frame)
    rows = [
        [turn + 1, f"{100 * share:.1f}", listed_users(turns.has_beam[turn]), listed_users(turns.has_common[turn])]
        for turn, share in enumerate(turns.share)
    ]
    header = ["Turn", "Share of the window (%)", "Private beams for", "Common stream for"]
    if frame.links.network:
        header.insert(1, "Station")
        for row, station in zip(rows, turns.station.tolist(), strict=True):
            row.insert(1, station + 1)
    return pages.table_html([header, *rows])


def _link_budgets(frame: Frame) -> pages.Html:
    if not can_be_rebuilt(frame):
        return pages.paragraph_html(
            "The link budgets are left out: the channel model has changed since this result was made."
        )
    users = range(len(frame.requests))
    return pages.list_html(
        f"User {user + 1}: {what_limits(frame, user)} {what_the_irs_does(frame, user)}" for user in users
    )


def _blocks(result: ResultFile, tile_mode: str) -> Iterator[pages.Html]:
    frame = result.shown.frames[0]
    scene = frame.scene
    with styled(sans=True):
        drawings = {view: inline_svg(Picture(result, view, tile_mode).still()) for view in ("room", "tiles", "plots")}

    yield pages.heading_html(f"Means over {len(result.slots):,} slots")
    for words in (scene_and_solver(frame), as_drawn(scene).scenario.notes, *scene.notes(int(result.slots[-1]))):
        if words:
            yield pages.paragraph_html(words)
    yield pages.paragraph_html("The 5th percentile is in brackets.")
    yield _overall_table(result)
    yield _user_table(result)
    if result.stations:
        yield _station_table(result.stations)
    yield drawings["plots"]
    if isinstance(scene, Scene):
        yield from _glitches(result)

    yield pages.subheading_html("One slot")
    yield drawings["room"]
    yield drawings["tiles"]
    if result.turns is not None:
        yield _turn_table(frame)
    if isinstance(scene, Scene):
        yield _link_budgets(frame)
        yield pages.folded_html("The scenario", to_toml(for_sharing(scene)))


def save_page(result: ResultFile, tile_mode: str, out: Path, title: str) -> None:
    footer = f"Simulated with Beamroom {version('beamroom')}."
    save_sealed(pages.page(title, _blocks(result, tile_mode), footer), out, PAGE)
