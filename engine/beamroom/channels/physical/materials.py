"""Building materials, from Recommendation ITU-R P.2040-3, Table 3."""

from typing import NamedTuple

from beamroom.scenario import Scenario

ABSORBER = "absorber"  # an ideal one, which neither reflects nor lets through
_LOSS_FACTOR = 17.98  # 1 / (2 pi epsilon_0), for conductivity in S/m and frequency in GHz


class Material(NamedTuple):
    """A row of the table, with the frequencies over which it was measured."""

    permittivity: float
    conductivity: float  # S/m at 1 GHz
    exponent: float  # of frequency, in the conductivity
    lowest_ghz: float
    highest_ghz: float


MATERIALS = {
    "plasterboard": Material(2.73, 0.0085, 0.9395, 1, 100),
    "concrete": Material(5.24, 0.0462, 0.7822, 1, 100),
    "brick": Material(3.91, 0.0238, 0.16, 1, 40),
    "wood": Material(1.99, 0.0047, 1.0718, 0.001, 100),
    "glass": Material(6.31, 0.0036, 1.3394, 0.1, 100),
    "ceiling-board": Material(1.48, 0.0011, 1.075, 1, 100),
    "marble": Material(7.074, 0.0055, 0.9262, 1, 60),
    "metal": Material(1.0, 1e7, 0.0, 1, 100),
}


def complex_permittivity(name: str, carrier_ghz: float) -> complex:
    """The relative permittivity, eta = a - 17.98j sigma / f, where sigma = c f^d and f is in GHz."""
    material = MATERIALS[name]
    return complex(
        material.permittivity, -_LOSS_FACTOR * material.conductivity * carrier_ghz ** (material.exponent - 1)
    )


def material_notes(scenario: Scenario) -> list[str]:
    """A sentence for each of the room's materials that is used outside its measured range."""
    geometry = scenario.geometry
    carrier = scenario.radio.carrier_ghz
    slabs = [wall.slab for wall in geometry.all_walls + geometry.openings]
    slabs += [geometry.floor_slab, geometry.ceiling_slab, *(obstacle.slab for obstacle in scenario.obstacles)]
    used = {slab.material: MATERIALS[slab.material] for slab in slabs if slab and slab.material != ABSORBER}
    return [
        f"The figures for {name} hold from {material.lowest_ghz:g} to {material.highest_ghz:g} GHz, "
        f"so they are extrapolated to {carrier:g} GHz."
        for name, material in used.items()
        if not material.lowest_ghz <= carrier <= material.highest_ghz
    ]
