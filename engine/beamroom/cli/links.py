"""`beamroom links`."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from beamroom.cli import options
from beamroom.cli.output import print_json, print_notes, print_table, showing_progress
from beamroom.common.wording import mcs_text

_COLUMNS = {
    "direct_db": "direct",
    "walls_db": "walls",
    "irs_db": "IRS",
    "shadow_db": "shadow loss",
    "head_db": "head loss",
    "snr_db": "SNR alone",
}


def _row(number: int, user: Mapping[str, Any]) -> list[str]:
    from beamroom.link_budget.explanation import CUT_OFF_DB

    position = ", ".join(f"{metres:.2f}" for metres in user["position_m"])
    gains = {key: "none" if user[key] is None else f"{user[key]:.1f}" for key in _COLUMNS}
    if user["shadow_db"] >= CUT_OFF_DB:
        gains |= {"direct_db": "none", "shadow_db": "cut off"}
    return [str(number), position, *gains.values()]


def _station_cells(user: Mapping[str, Any]) -> list[str]:
    station = f"to {user['station'] + 1}" if user["in_handover"] else str(user["station"] + 1)
    return [station, str(user["channel"]), f"{user['airtime']:.0%}", f"{user['interference_db']:.1f}"]


def _rate_cells(user: Mapping[str, Any]) -> list[str]:
    return [mcs_text(user["mcs"]), f"{user['phy_mbps']:.0f}", f"{user['throughput_mbps']:.1f}"]


def links(
    scenario: options.ScenarioName = "arena",
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    slot: Annotated[int, Option(help="The slot whose poses are used.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Show each user's link budget: path gains from one antenna."""
    from beamroom.api import slots as api

    scene = options.scene_from(scenario, overrides, traces, video=video)
    with showing_progress():
        users = api.links(scene, slot)
    model = scene.scenario.radio.model
    print_notes(scene.notes(slot))
    if as_json:
        print_json({"channel_model": model, "audience": scene.audience_label, "slot": slot, "users": users})
        return
    print(f"{model} model, {scene.audience_label}, slot {slot}. In dB; direct includes both losses.")
    header = ["user", "position (m)", *_COLUMNS.values()]
    rows = [_row(number, user) for number, user in enumerate(users, 1)]
    if len(scene.scenario.stations) > 1:
        header += ["station", "channel", "airtime", "interference"]
        rows = [row + _station_cells(user) for row, user in zip(rows, users, strict=True)]
    if scene.scenario.radio.standard_data:
        header += ["MCS", "PHY (Mbps)", "throughput (Mbps)"]
        rows = [row + _rate_cells(user) for row, user in zip(rows, users, strict=True)]
    print_table([header, *rows])
    print()
    for number, user in enumerate(users, 1):
        print(f"User {number}: {user['limit']} {user['irs']}")
