"""All the text of a report."""

from datetime import date
from importlib.metadata import version
from typing import NamedTuple

from beamroom.common.errors import counted
from beamroom.common.files import printable
from beamroom.common.notes import Topic
from beamroom.common.wording import listed
from beamroom.model.estimate import Estimate
from beamroom.model.metrics import FRACTION, METRICS
from beamroom.planning.decision import NEARLY_ALL, Decision
from beamroom.planning.options import HARDWARE, Option
from beamroom.planning.spots import position_of
from beamroom.scenario import Scenario
from beamroom.simulation.radios import is_what_if
from beamroom.simulation.scene import Scene

_COLUMNS = {  # each is shown for ideal and for realistic hardware
    "worst_headset_mbps": METRICS["worst_headset_mbps"].label,
    "served": METRICS["served"].title,
    "time_at_target": "Time at target",  # the table's title is too long for a column
}
FIGURE_COLUMNS = len(HARDWARE) * len(_COLUMNS)
_WHOLE_FROM_MBPS = 100
_PANELS_NAMED = 3
_NOT_EVALUATED = [
    "Combinations of these options, a further base station or panel, and other makes of headset.",
    "{reflections}, furniture that is not in the scene, and interference from other networks.",
    "Latency, the uplink, and any time to switch the panel's phases beyond the gap between turns.",
    "Installation, power and upkeep, beyond the prices given. Nothing here has been checked against a site survey.",
]


class Words(NamedTuple):
    title: str
    headline: str
    reason: str
    table: list[list[str]]  # the header first
    chosen: int  # among the other rows, from 0
    lists: dict[str, list[str]]  # by title
    footer: str


def _figure_text(metric: str, estimate: Estimate) -> str:
    if METRICS[metric].range == FRACTION:
        return estimate.in_percent().text(0, "%")
    return estimate.text(1 if estimate.mean < _WHOLE_FROM_MBPS else 0)


def _point_text(point: tuple[float, ...]) -> str:
    return ", ".join(f"{value:.1f}" for value in point)


def _span_text(values: list[float]) -> str:
    return f"{min(values):.4g}" if min(values) == max(values) else f"{min(values):.4g} to {max(values):.4g}"


def _stations_text(scenario: Scenario) -> str:
    if len(scenario.stations) == 1:
        return counted(scenario.most_antennas, "antenna")
    antennas = _span_text([station.antennas for station in scenario.stations])
    channels = counted(len(set(Scene(scenario).association.plan.channel.tolist())), "channel")
    return f"{len(scenario.stations)} stations of {antennas} antenna{'s' * (antennas != '1')} on {channels}"


def _place_text(option: Option) -> str:
    places = [position_of(option.scenario, item) for item in option.offer.kind.placed_in(option.scenario)]
    if len(places) > 1:
        return f"{len(places)} places, below"
    return "".join(map(_point_text, places))


def _station_places(decision: Decision) -> list[str]:
    """For each option that moves several stations, where they go. The table has no room for that."""
    return [
        f"For “{option.name}”, each was placed in turn, at "
        + listed([f"({_point_text(station.position_m)})" for station in option.scenario.stations])
        + " m."
        for option in decision.options
        if len(option.offer.kind.placed_in(option.scenario)) > 1
    ]


def _row(decision: Decision, option: Option) -> dict[str, str]:
    """An option's cells, by the titles of their columns."""
    row = {
        "Option": f"{option.name} *" if decision.meets_goal(option) else option.name,
        "Placed at (m)": _place_text(option),
    }
    if decision.question.prices:
        row["Price"] = "" if option.price is None else f"{option.price:,.10g}"
    for hardware in HARDWARE:
        for metric, title in _COLUMNS.items():
            row[f"{title}, {hardware}"] = _figure_text(metric, option.figure(hardware, metric))
    return row


def _building_text(scenario: Scenario) -> str:
    """As in "10 x 10 x 3.5 m with plasterboard walls"."""
    geometry = scenario.geometry
    shape = geometry.size_in_words
    if not geometry.is_box:
        shape = f"an outline of {geometry.polygon.area:,.0f} m² within {shape},"
    materials = list(dict.fromkeys(slab.material for slab in geometry.wall_slabs))
    kinds = [opening.kind for opening in scenario.openings]
    counts = {"partition": len(scenario.partitions), "door": kinds.count("door"), "window": kinds.count("window")}
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    return ", ".join([f"{shape} with {listed(materials)} walls", *parts])


def _not_evaluated(scenario: Scenario) -> list[str]:
    bounces = scenario.radio.bounces
    reflections = f"Paths with more than {counted(bounces, 'reflection')}" if bounces else "Reflections"
    return [line.format(reflections=reflections) for line in _NOT_EVALUATED]


def _room_text(scenario: Scenario) -> str:
    users = counted(len(scenario.users), "user")
    obstacles = counted(len(scenario.obstacles), "obstacle")
    antennas = _stations_text(scenario)
    room = f"As it is, the room is {_building_text(scenario)}"
    opening = f"{room}, {users}, {obstacles}, {antennas}"
    if not scenario.irs:
        return f"{opening} and no panel."
    panels = [f"a {panel.rows}x{panel.columns} panel" for panel in scenario.irs[:_PANELS_NAMED]]
    if len(scenario.irs) > _PANELS_NAMED:
        panels.append("more")
    return f"{opening} and {' and '.join(panels)}. Each panel option replaces what is there."


def _knowledge_text(scenario: Scenario) -> str:
    radio = scenario.radio
    flaws = []
    if radio.csi_error:
        flaws.append(f"has an error of {radio.csi_error:g}")
    if radio.csi_age_ms:
        flaws.append(f"is {radio.csi_age_ms:g} ms old")
    return f"channel knowledge that {' and '.join(flaws)}" if flaws else "perfect channel knowledge"


def _radio_text(decision: Decision) -> str:
    design = decision.design
    scenario = design.scenario
    radio = scenario.radio
    ladder_mbps = scenario.video.bitrates_mbps
    power_dbm = _span_text([scenario.dbm_of(station) for station in scenario.stations])
    content = "one shared video" if scenario.picture_count == 1 else f"{scenario.picture_count} separate pictures"
    turns = f"up to {radio.turns} turns {radio.turn_gap_us:g} µs apart" if radio.turns > 1 else "one turn"
    standard = radio.air_interface
    name = f"{standard.name} ({radio.region.upper()}) at " if standard else ""
    what_if = " (a what-if, since no such product is sold)" * is_what_if(standard, design.settings.scheme)
    return name + (
        f"{radio.carrier_ghz:g} GHz, {radio.bandwidth_mhz:g} MHz in {counted(radio.sampled_subbands, 'sub-band')}, "
        f"{power_dbm} dBm, {100 * scenario.airtime:.3g}% airtime in {turns}, "
        f"the {design.settings.scheme} scheme{what_if} and {_knowledge_text(scenario)}. "
        f"Users watch {content}, at {ladder_mbps[0]:g} to {ladder_mbps[-1]:g} Mbps a tile "
        f"({design.scene.audience_label})."
    )


def _hardware_text(decision: Decision) -> str:
    question = decision.question
    scenario = decision.design.scenario
    phases = f"{question.phase_bits:g}-bit" if question.phase_bits else "continuous"
    pilot_share = max(option.scenario.pilot_ms for option in decision.options) / scenario.video.window_ms
    cap = "" if scenario.radio.standard_data else f"at most {question.rate_cap:g} bit/s/Hz to a headset, "
    return (
        f"Realistic hardware has {phases} phases, {question.loss_db:g} dB of reflection loss, {cap}"
        f"and a {question.pilot_us:g} µs pilot from each user for every "
        f"{scenario.radio.pilot_group} elements (up to {pilot_share:.0%} of the window). "
        "Ideal hardware has none of these."
    )


def _assumptions(decision: Decision) -> list[str]:
    question = decision.question
    return [
        _room_text(decision.design.scenario),
        _radio_text(decision),
        _hardware_text(decision),
        *_station_places(decision),
        f"Places come from a search on realistic hardware. Figures are means with 95% intervals over {question.draws} "
        "other draws of the audience, which all options share. A headset's bitrate is that of all its tiles together, "
        "and the worst headset is the one with the lowest mean.",
        f"* meets the goal on realistic hardware: {NEARLY_ALL:.0%} of users served, and "
        f"{decision.target_mbps:g} Mbps a tile for {question.goal:.0%} of the time.",
        *(note for note in decision.design.scene.notes(0) if note.topic is not Topic.TRACE_TIMING),
    ]


def words_of(decision: Decision, name: str) -> Words:
    """Word a decision about the room of that name."""
    rows = [_row(decision, option) for option in decision.options]
    headline, reason = decision.conclusion
    return Words(
        title=f"What to buy for {printable(name)}",
        headline=headline,
        reason=reason,
        table=[list(rows[0]), *(list(row.values()) for row in rows)],
        chosen=[option.offer for option in decision.options].index(decision.choice().offer),
        lists={"Assumptions": _assumptions(decision), "Not evaluated": _not_evaluated(decision.design.scenario)},
        footer=f"Simulated with Beamroom {version('beamroom')}, {date.today()}.",
    )
