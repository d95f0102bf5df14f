"""A radio standard within a file: the attribute `air_interface` of /problem, as JSON, and its two metrics."""

from collections.abc import Mapping
from typing import Any

import h5py
from pydantic import ValidationError

from beamroom.common.errors import InputError
from beamroom.io.layout import text
from beamroom.model.evaluate import Metrics
from beamroom.model.metrics.quantities import UNDER_A_STANDARD
from beamroom.model.problem import Problem
from beamroom.scenario.standards import AirInterface

STANDARD = "air_interface"  # not the field's name, since people save all of a `Problem`'s fields, with its None


def standard_attributes(problem: Problem) -> dict[str, str]:
    return {STANDARD: problem.standard.model_dump_json()} if problem.standard else {}


def stored_standard(attributes: Mapping[str, Any]) -> AirInterface | None:
    if STANDARD not in attributes:
        return None
    try:
        return AirInterface.model_validate_json(text(attributes[STANDARD]))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (STANDARD, *first["loc"])))
        raise InputError(f"{place}: {first['msg']}; it should be JSON, as `beamroom run` writes it") from None


def standard_row(metrics: Metrics) -> dict[str, Any]:
    return {f"metrics/{name}": values for name in UNDER_A_STANDARD if (values := getattr(metrics, name)) is not None}


def standard_metrics(file: h5py.File) -> list[str]:
    """The names of those that a file has. Each has a value for each slot and user."""
    return [name for name in UNDER_A_STANDARD if f"metrics/{name}" in file]
