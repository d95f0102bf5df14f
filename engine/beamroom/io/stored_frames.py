"""The frames of a result that has a scenario, read a few at a time."""

import math
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import h5py
import numpy as np

from beamroom.channels.links import Links
from beamroom.common.errors import InputError, naming
from beamroom.io import version1
from beamroom.io.forecasts import forecast_reader
from beamroom.io.layout import (
    GROUPS,
    UNDER_NOUM,
    dataset,
    row_blocks,
    short_dataset,
    solution_axes,
    solution_flags,
    text,
)
from beamroom.io.movement import read_rolls
from beamroom.io.networks import read_networks
from beamroom.io.standards import standard_metrics
from beamroom.io.turns import turn_counts, unpadded
from beamroom.model.evaluate import Metrics, headset_mbps
from beamroom.model.problem import Solution
from beamroom.scenario import Scenario, limits
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings

_KINDS = {
    "served": bool,
    "requests": bool,
    "saturated": bool,
    "listens": bool,
    "limiter": int,
    "mcs": int,
    "beam_user": int,
}
_Nodes = dict[str, h5py.Dataset]  # of one group, by name


def read_slots(file: h5py.File) -> list[int]:
    slots = short_dataset(file, "slot", limits.MAX_SLOTS)
    if slots.dtype.kind not in "iu" or (slots < 0).any():
        raise InputError("/slot should hold whole numbers from 0")
    return slots.tolist()


def read_settings(file: h5py.File) -> Settings:
    attributes = file["settings"].attrs
    stored: dict[str, Any] = {f.name: text(attributes[f.name]) for f in fields(Settings) if f.name in attributes}
    with naming("/settings"):
        return Settings(**stored).as_stored()


def _axis_sizes(file: h5py.File, scenario: Scenario) -> dict[str, int]:
    users = len(scenario.users)
    sizes = {
        "N": users,
        "N+1": users + 1,
        "Nt": scenario.most_antennas,
        "B": scenario.radio.sampled_subbands,
        "L": scenario.elements,
        "I": scenario.video.tiles * scenario.picture_count,
        "P": len(scenario.irs),
        "xyz": 3,
        "lonlat": 2,
    }
    if "solution/turn_share" in file:
        _, turns, streams = dataset(file, "solution/beam_user", (None, None, None)).shape
        turns, streams = turn_counts(turns, turns * streams)
        sizes |= {"K": turns, "S": streams, "S+1": streams + 1}
    return sizes


def _datasets(file: h5py.File, scenario: Scenario, slots: int) -> dict[str, _Nodes]:
    """What frames are made from, by group. Shapes are checked against the scenario."""
    sizes = _axis_sizes(file, scenario)
    solution = solution_axes(has_turns="K" in sizes, has_subbands=sizes["B"] > 1)
    wanted = GROUPS | {
        "problem": {"requests": GROUPS["problem"]["requests"]},
        "solution": {
            name: axes for name, axes in solution.items() if name not in UNDER_NOUM or name in file["solution"]
        },
        "metrics": {name: axes for name, axes in GROUPS["metrics"].items() if not version1.lacks_metric(file, name)},
    }
    wanted["metrics"] |= dict.fromkeys(standard_metrics(file), "N")
    return {
        group: {
            name: dataset(file, f"{group}/{name}", (slots, *(sizes[axis] for axis in axes.split())))
            for name, axes in axes_by_name.items()
        }
        for group, axes_by_name in wanted.items()
    }


def _checked_values(values: np.ndarray, group: str, name: str, users: int) -> np.ndarray:
    """A dataset's values in the type that the engine uses, or an InputError if they cannot be right."""
    is_bad = np.isnan(values) if group == "links" else ~np.isfinite(values)  # a link with no path is at -inf dB
    if is_bad.any():
        raise InputError(f"/{group}/{name} holds NaN or infinity")
    if name != "beams" and values.dtype.kind == "c":
        raise InputError(f"/{group}/{name} should hold real numbers")
    if name in ("limiter", "beam_user") and not np.isin(values, range(-1, users)).all():
        raise InputError(f"/{group}/{name} should be a user's number from 0, or -1")
    if name.endswith("_sinr") and (values < 0).any():
        raise InputError(f"/{group}/{name} should hold ratios, which are never negative")
    if name in _KINDS:
        return values.astype(_KINDS[name], copy=False)
    return values if values.dtype.kind in "fc" else values.astype(float)


def _read_group(group: str, nodes: _Nodes, rows: slice, users: int) -> list[dict[str, Any]]:
    """Some slots of one group, each as keyword arguments."""
    columns = {}
    for name, node in nodes.items():
        values = _checked_values(node[rows], group, name, users)
        columns[name] = values if values.ndim > 1 else values.tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read_frames(file: h5py.File, scene: Scene, rows: slice = slice(None)) -> Iterator[Frame]:
    settings = read_settings(file)
    slots = read_slots(file)
    groups = _datasets(file, scene.scenario, len(slots))
    flags = solution_flags(file)
    ran_on = text(file["settings"].attrs.get("ran_on", "cpu"))
    constants = dict(file["problem"].attrs)
    row_bytes = sum(
        node.dtype.itemsize * math.prod(node.shape[1:]) for each in groups.values() for node in each.values()
    )
    networks = read_networks(file, scene.size.users, scene.size.elements, rows)
    rolls = read_rolls(file, scene.size.users, rows)
    read_forecast = forecast_reader(file, scene, rows)
    for block in row_blocks(range(len(slots))[rows], row_bytes):
        read = {group: _read_group(group, nodes, block, scene.size.users) for group, nodes in groups.items()}
        for row, slot in enumerate(slots[block]):
            requests = read["problem"][row]["requests"]
            solution = Solution(**unpadded(read["solution"][row]), **flags, scheme=settings.scheme, ran_on=ran_on)
            measured = read["metrics"][row]
            if len(measured) < len(GROUPS["metrics"]):
                measured |= version1.derived_metrics(constants, requests, solution, measured)
            metrics = Metrics(**measured, headset_mbps=headset_mbps(measured["bitrate_mbps"], requests))
            forecast = read_forecast(requests)
            poses = Poses(**read["poses"][row], forecast=forecast, roll_deg=next(rolls), turn_deg=scene.turn_deg)
            links = Links(**read["links"][row], network=next(networks))
            yield Frame(scene, settings, slot, poses, requests, links, solution, metrics)
