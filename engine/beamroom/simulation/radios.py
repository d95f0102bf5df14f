"""What a scene's radio standard means for solving it, and for reading its numbers."""

from beamroom.common.wording import listed
from beamroom.model.schemes import SCHEME_OF_PRODUCTS, Scheme, default_scheme
from beamroom.scenario import Scenario
from beamroom.scenario.standards import AirInterface
from beamroom.simulation.scene import AnyScene, Scene

_LITTLE_AIRTIME = 0.1
_WIDE_PANEL_M = 0.5
_PANELS_NAMED = 3


def standard_of(scene: AnyScene) -> AirInterface | None:
    return scene.scenario.radio.air_interface if isinstance(scene, Scene) else scene.model.problems[0].standard


def default_scheme_of(scene: AnyScene) -> Scheme:
    return default_scheme(standard_of(scene))


def is_what_if(standard: AirInterface | None, scheme: str) -> bool:
    return standard is not None and scheme != SCHEME_OF_PRODUCTS


def what_if_notes(standard: AirInterface | None, scheme: str) -> list[str]:
    if standard is None or not is_what_if(standard, scheme):
        return []
    return [f"{scheme} on {standard.name} is a what-if: no such product is sold. Products use {SCHEME_OF_PRODUCTS}."]


def _panel_notes(scenario: Scenario) -> list[str]:
    wide = [
        f"IRS {number} ({panel.rows} x {panel.columns}) is {size_m[0]:.2g} x {size_m[1]:.2g} m"
        for number, panel in enumerate(scenario.irs, 1)
        if max(size_m := scenario.panel_size_m(panel)) > _WIDE_PANEL_M
    ]
    return [f"At {scenario.radio.carrier_ghz:g} GHz, {listed(wide[:_PANELS_NAMED])}."] if wide else []


def radio_notes(scene: AnyScene, scheme: str) -> list[str]:
    """A what-if's label, and what may surprise someone who has put a real radio into a room made for another."""
    standard = standard_of(scene)
    notes = what_if_notes(standard, scheme)
    if standard is None or not isinstance(scene, Scene):
        return notes
    scenario = scene.scenario
    if scenario.airtime < _LITTLE_AIRTIME:
        notes.append(
            f"The radio has only {100 * scenario.airtime:.3g}% of the airtime, and so of its throughput; "
            f"video.window_ms = {1e3 * scenario.video.tile_s:g} gives it all."
        )
    return notes + (_panel_notes(scenario) if scenario.radio.listing.is_to_scale else [])
