"""`beamroom.import_plan`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from beamroom.common.errors import InputError, naming
from beamroom.common.outputs import claim, save_sealed, sealed
from beamroom.plans.choosing import choose
from beamroom.plans.conversion import USUAL_HEIGHT_M, ImportedPlan, Options, convert
from beamroom.plans.units import Unit
from beamroom.scenario import to_toml

IMPORTED = sealed("an imported plan")


def _names(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def import_plan(
    plan: str | Path,
    *,
    out: str | Path | None = None,
    force: bool = False,
    layers: str | Sequence[str] = (),
    blocks: str | Sequence[str] = (),
    materials: str | Mapping[str, str] | None = None,
    unit: Unit | None = None,
    width_m: float | None = None,
    height_m: float = USUAL_HEIGHT_M,
    floor: int | None = None,
) -> ImportedPlan:
    """Make a room of a DXF floor plan. The result's `scenario` runs as it is, and `out` gets it as TOML.

    layers, blocks: what to take, in any letter case. By default, whatever is named like walls.
    materials: one for all the walls, or one for each layer or block that is named; "" names the rest.
    unit, width_m: either one, where the drawing's own unit is missing or wrong. The width is along x.
    floor: which of several plans that stand side by side, from 1.
    """
    from beamroom.plans.dxf_file import read_dxf

    options = Options(unit, width_m, height_m, floor)
    options.check()
    if out:
        if Path(out).suffix.lower() != ".toml":
            raise InputError(f"{out}: a scenario's name should end in .toml")
        claim(Path(out), IMPORTED, [Path(plan)], force)
    drawing = read_dxf(Path(plan))
    by_name = {"": materials} if isinstance(materials, str) else materials
    with naming(plan):
        imported = convert(drawing, choose(drawing, _names(layers), _names(blocks), by_name), options)
    if out:
        save_sealed(to_toml(imported.scenario), Path(out), IMPORTED)
    return imported
