"""Checks on a problem that came from outside."""

from dataclasses import replace

import numpy as np

from beamroom.common.errors import InputError
from beamroom.model.network import Network
from beamroom.model.problem import Problem
from beamroom.scenario import limits
from beamroom.scenario.standards import AirInterface

ARRAYS = {"direct": "N, Nt", "irs_user": "N, L", "bs_irs": "L, Nt", "requests": "N, I"}
CHANNELS = ("direct", "irs_user", "bs_irs")  # with several sub-bands, these have the axis B in front
_AXES = {
    "N": ("users", 1, limits.MAX_USERS),
    "Nt": ("antennas", 1, limits.MAX_ANTENNAS),
    "L": ("elements", 0, limits.MAX_ELEMENTS),
    "I": ("tiles", 1, limits.MAX_TILES_OF_ALL_PICTURES),
    "B": ("sub-bands", 1, limits.MAX_SUBBANDS),
}
_POSITIVE = ("power_w", "noise_w", "bandwidth_hz", "window_s", "tile_s", "tile_rows", "tile_columns")
NUMBERS = (*_POSITIVE, "kappa")
_HIGHEST_SNR_DB, _LARGEST = 250, 1e100


def check_shapes(shapes: dict[str, tuple[int, ...]]) -> None:
    """The four arrays of one slot must agree with each other, and be within the limits."""
    sizes: dict[str, int] = {}
    for name, axes in ARRAYS.items():
        if name in CHANNELS and len(shapes["direct"]) == 3:
            axes = f"B, {axes}"
        if len(shapes[name]) != len(axes.split(", ")):
            raise InputError(f"{name}: each slot should have the axes ({axes}), not the shape {shapes[name]}")
        for axis, size in zip(axes.split(", "), shapes[name], strict=True):
            noun, least, most = _AXES[axis]
            if not least <= size <= most:
                raise InputError(f"{name}: {size:,} {noun}, and the limit is {least} to {most:,}")
            if sizes.setdefault(axis, size) != size:
                raise InputError(f"{name}: its axes ({axes}) give {size} {noun}, where others have {sizes[axis]}")
    if excess := limits.channel_excess(sizes.get("B", 1), sizes["N"], sizes["Nt"], sizes["L"]):
        raise InputError(f"irs_user: {excess}")


def numeric(name: str, value: object, kinds: str) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in kinds:
        raise InputError(f"{name}: should hold {'' if 'c' in kinds else 'real '}numbers, not {array.dtype}")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"{name}: NaN or infinity" + (f" at {where}" if array.ndim else ""))
    if array.dtype.itemsize > 4 and float(np.abs(array).max(initial=0)) > _LARGEST:
        raise InputError(f"{name}: holds a number over {_LARGEST:g}")
    return array


def checked_network(network: Network, users: int, elements: int) -> Network:
    """The same network in its proper types, or an InputError that names the fault."""
    stations, panels = np.size(network.airtime), np.size(network.panel_station)
    rules = {  # each array's length, type, and least and greatest value
        "user_station": (users, int, 0, stations - 1),
        "in_handover": (users, bool, 0, 1),
        "interference": (users, float, 0, _LARGEST),
        "channel": (stations, int, 1, limits.MAX_CHANNEL),
        "airtime": (stations, float, 0, 1 + 1e-9),
        "antennas": (stations, int, 1, limits.MAX_ANTENNAS),
        "power_w": (stations, float, 1 / _LARGEST, _LARGEST),
        "panel_station": (panels, int, 0, stations - 1),
        "panel_elements": (panels, int, 1, limits.MAX_ELEMENTS),
    }
    arrays: dict[str, np.ndarray] = {}
    for name, (length, kind, least, most) in rules.items():
        array = numeric(name, getattr(network, name), "biuf").astype(float)
        is_whole = kind is float or not (array % 1).any()
        if not (array.shape == (length,) and is_whole and ((array >= least) & (array <= most)).all()):
            whole = "" if kind is float else "whole "
            raise InputError(f"{name}: should be {length} {whole}numbers from {least:g} to {most:g}")
        arrays[name] = array.astype(kind)
    if arrays["panel_elements"].sum() != elements:
        raise InputError(f"panel_elements: should add up to the {elements:,} elements")
    return Network(**arrays)


def checked(problem: Problem) -> Problem:
    """The same problem in the types that solvers expect, or an InputError that names the fault."""
    arrays = {name: numeric(name, getattr(problem, name), "biufc") for name in ARRAYS}
    check_shapes({name: array.shape for name, array in arrays.items()})
    if not ((arrays["requests"] == 0) | (arrays["requests"] == 1)).all():
        raise InputError("requests: should hold only 0 and 1")
    fields: dict = {name: a if a.dtype == np.complex64 else a.astype(complex) for name, a in arrays.items()}
    fields["requests"] = arrays["requests"] != 0
    if fields["direct"].shape[:-2] == (1,):
        fields |= {name: fields[name][0] for name in CHANNELS}

    for name in (*NUMBERS, "rate_cap", "rate_margin", "turn_gap_s"):
        value = numeric(name, getattr(problem, name), "iuf")
        if value.size != 1 or value < 0 or (value == 0 and name in _POSITIVE):
            raise InputError(f"{name}: should be one number {'over' if name in _POSITIVE else 'of at least'} 0")
        fields[name] = int(value.item()) if name in ("tile_rows", "tile_columns") else float(value.item())
    turns = numeric("turns", problem.turns, "iuf")
    if turns.size != 1 or turns.item() not in range(1, limits.MAX_TURNS + 1):
        raise InputError(f"turns: should be a whole number from 1 to {limits.MAX_TURNS}")
    fields["turns"] = int(turns.item())
    if fields["rate_margin"] >= 1:
        raise InputError("rate_margin: should be a fraction under 1")
    if fields["tile_rows"] * fields["tile_columns"] != (tiles := fields["requests"].shape[1]):
        raise InputError(f"requests: {tiles} tiles, which is not tile_rows times tile_columns")
    ladder = np.unique(numeric("bitrates_mbps", problem.bitrates_mbps, "iuf").astype(float))
    if not (0 < len(ladder) <= limits.MAX_BITRATES and ladder[0] > 0):
        raise InputError(f"bitrates_mbps: should be 1 to {limits.MAX_BITRATES} numbers over 0")
    bits = numeric("phase_bits", problem.phase_bits, "iuf").ravel()
    if len(bits) not in (1, fields["bs_irs"].shape[-2]) or not np.isin(bits, range(9)).all():
        raise InputError("phase_bits: should be a whole number from 0 to 8, or one for each element")

    margin = numeric("noise_margin", problem.noise_margin, "iuf").ravel().astype(float)
    if len(margin) not in (1, len(fields["requests"])) or (margin < 1).any():
        raise InputError("noise_margin: should be a number of at least 1, or one for each user")

    if not isinstance(problem.standard, AirInterface | None):
        raise InputError("standard: should be None, or a scenario's radio.air_interface")
    if problem.network:
        fields["network"] = checked_network(problem.network, len(fields["requests"]), fields["bs_irs"].shape[-2])
        if fields["network"].antennas.max() > fields["direct"].shape[-1]:
            raise InputError("antennas: a station has more than the channels do")

    direct, outgoing, incoming = (float(np.abs(fields[name]).max(initial=0)) for name in CHANNELS)
    if (direct + outgoing * incoming) * (fields["power_w"] / fields["noise_w"]) ** 0.5 > 10 ** (_HIGHEST_SNR_DB / 20):
        raise InputError(f"noise_w: the channels and power_w give an SNR over {_HIGHEST_SNR_DB} dB; check the units")
    return replace(problem, **fields, bitrates_mbps=ladder, phase_bits=bits.astype(np.uint8), noise_margin=margin)
