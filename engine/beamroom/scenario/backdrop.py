"""The table that lays a picture of a plan over the top view, for tracing."""

from pydantic import Field, field_validator

from beamroom.scenario.building import Corner
from beamroom.scenario.fields import Count, Number, Section


class Backdrop(Section):
    picture: str = Field(title="Picture", description="A PNG, JPEG or PDF file.")
    page: Count = Field(1, ge=1, le=100_000, title="Page", description="Of a PDF, counted from 1.")
    corner_m: Corner = Field((0.0, 0.0), title="Corner", description="Where its bottom left corner lies.")
    width_m: Number = Field(10.0, ge=0.1, le=10_000, title="Width", description="Of the whole picture.")
    angle_deg: Number = Field(0.0, ge=-360, le=360, title="Turned by", description="Anticlockwise, about that corner.")
    opacity: Number = Field(0.6, ge=0, le=1, title="Opacity", description="0 hides it.")

    @field_validator("picture")
    @classmethod
    def _names_a_file(cls, picture: str) -> str:
        if not picture or "\0" in picture:
            raise ValueError("must be the name of a file")
        return picture
