"""The studies by name. Importing this loads none of them."""

import pkgutil
from typing import TYPE_CHECKING, Literal, get_args

from beamroom.common.errors import InputError

if TYPE_CHECKING:
    from beamroom.papers.studies.definition import Study

Name = Literal["powered-irs", "edge-caching", "digital-twin"]
NAMES: tuple[str, ...] = get_args(Name)


def study_named(name: str) -> Study:
    if name not in NAMES:
        raise InputError(f"there is no study {name!r}; there are {', '.join(NAMES)}")
    return pkgutil.resolve_name(f"beamroom.papers.studies.{name.replace('-', '_')}.study:STUDY")
