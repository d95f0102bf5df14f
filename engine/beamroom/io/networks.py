"""The group /network, which a file has where there are several stations."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.layout import NETWORK, dataset, row_blocks
from beamroom.model.network import Network
from beamroom.model.validation import checked_network
from beamroom.scenario import limits

_NUMBER_BYTES = 8


class StationRows(NamedTuple):
    """What tables and plots show of T slots' networks."""

    user_station: np.ndarray  # (T, N)
    in_handover: np.ndarray  # (T, N)
    channel: np.ndarray  # (T, S)
    airtime: np.ndarray  # (T, S)


def stored_stations(file: h5py.File, rows: slice = slice(None)) -> StationRows | None:
    """None with one station."""
    if "network" not in file:
        return None
    slots, users, _ = dataset(file, "problem/requests", (None, None, None)).shape
    elements = int(dataset(file, "network/panel_elements", (slots, None))[0].sum())
    networks = list(read_networks(file, users, elements, rows))
    return StationRows(*(np.array([getattr(each, name) for each in networks]) for name in StationRows._fields))


def network_row(network: Network | None) -> dict[str, Any]:
    """One slot's arrays by their paths."""
    return {f"network/{name}": getattr(network, name) for name in NETWORK} if network else {}


def read_networks(file: h5py.File, users: int, elements: int, rows: slice = slice(None)) -> Iterator[Network | None]:
    """The network of each of these slots, or without one, None for ever."""
    if "network" not in file:
        yield from repeat(None)
    slots = len(dataset(file, "problem/requests"))
    stations, panels = (
        dataset(file, f"network/{name}", (slots, None)).shape[1] for name in ("airtime", "panel_station")
    )
    if stations > limits.MAX_STATIONS or panels > limits.MAX_PANELS:
        raise InputError(f"/network may have at most {limits.MAX_STATIONS} stations and {limits.MAX_PANELS} panels")
    sizes = {"N": users, "A": stations, "P": panels}
    nodes = {name: dataset(file, f"network/{name}", (slots, sizes[axis])) for name, axis in NETWORK.items()}
    for block in row_blocks(range(slots)[rows], _NUMBER_BYTES * sum(sizes[axis] for axis in NETWORK.values())):
        for values in zip(*(node[block] for node in nodes.values()), strict=True):
            with naming("/network"):
                network = checked_network(Network(**dict(zip(nodes, values, strict=True))), users, elements)
            yield network
