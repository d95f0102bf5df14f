"""The materials that a surface may be made of, and the table that gives one a thickness."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from beamroom.geometry import Slab
from beamroom.scenario.fields import AnyCase, Number, Section

Material = Annotated[
    Literal["plasterboard", "concrete", "brick", "wood", "glass", "ceiling-board", "marble", "metal", "absorber"],
    AnyCase,
]
Thickness = Annotated[Number, Field(ge=0.0001, le=5)]

# Of a surface for which none is given: one board, pane or sheet, or a usual wall.
USUAL_THICKNESS_M = {
    "plasterboard": 0.0125,
    "concrete": 0.2,
    "brick": 0.1,
    "wood": 0.04,
    "glass": 0.01,
    "ceiling-board": 0.015,
    "marble": 0.02,
    "metal": 0.002,
    "absorber": 0.05,
}


def slab_made_of(material: str, thickness_m: float | None = None) -> Slab:
    return Slab(material, thickness_m or USUAL_THICKNESS_M[material])


class Surface(Section):
    material: Material = Field(title="Material")
    thickness_m: Thickness | None = Field(None, title="Thickness", description="Unset, it is the material's usual one.")


def slab_of(surface: str | Surface) -> Slab:
    """The slab of a surface that is given as a table, or by its material alone."""
    if isinstance(surface, str):
        return slab_made_of(surface)
    return slab_made_of(surface.material, surface.thickness_m)


FORMS = _NAME, _TABLE, _LIST = "as a name", "as a table", "as a list"  # pydantic puts these in an error's path


def _form_of_one(value: Any) -> str:
    return _TABLE if isinstance(value, dict | Surface) else _NAME


def _form(value: Any) -> str:
    return _LIST if isinstance(value, list | tuple) else _form_of_one(value)


OneSurface = Annotated[
    Annotated[Material, Tag(_NAME)] | Annotated[Surface, Tag(_TABLE)],
    Discriminator(_form_of_one),
]
Surfaces = Annotated[
    Annotated[Material, Tag(_NAME)] | Annotated[Surface, Tag(_TABLE)] | Annotated[tuple[OneSurface, ...], Tag(_LIST)],
    Discriminator(_form),
]
