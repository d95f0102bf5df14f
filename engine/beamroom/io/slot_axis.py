"""Finding the slot axis of arrays that people saved themselves.

It may come first, or last as is usual in MATLAB. An array without one serves all slots, and any axis of length 1
may have been dropped. All the arrays of one problem, or of one solution, have their slots at the same end.
The channels have an axis of sub-bands if one of them has four axes, or if the file says that there are several.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.layout import problem_axes
from beamroom.model.validation import ARRAYS, CHANNELS

Shape = tuple[int, ...]
Axes = Mapping[str, list[str]]  # of each array in one slot
_SAY_WHICH = "add the variable slots_last, as 1 or 0"


class Reading(NamedTuple):
    """One way to take a problem's arrays."""

    slots_last: bool
    sizes: dict[str, int]  # of the axes T, N, Nt, L and I, and of any B
    arrays: dict[str, np.ndarray]  # with all their axes, the first of which has the length T, or 1 to serve all slots

    @property
    def shares_arrays(self) -> bool:
        return any(len(array) != self.sizes["T"] for array in self.arrays.values())

    def __str__(self) -> str:
        sizes = ", ".join(f"{axis} = {size}" for axis, size in self.sizes.items())
        return f"slots {'last' if self.slots_last else 'first'} ({sizes})"


def _shapes_text(arrays: Mapping[str, np.ndarray]) -> str:
    return ", ".join(f"{name} {' x '.join(map(str, array.shape or (1,)))}" for name, array in arrays.items())


def _same(first: Mapping[str, np.ndarray], second: Mapping[str, np.ndarray]) -> bool:
    return all(np.array_equal(array, second[name], equal_nan=True) for name, array in first.items())


def _ones_before(shape: Shape, rank: int) -> list[Shape]:
    """The shape with a first axis put back, which people leave out for one slot."""
    return [shape] if len(shape) >= rank else [(1, *shape, *[1] * rank)[:rank]]


def _ones_after(shape: Shape, rank: int) -> list[Shape]:
    """The shape with its last axes put back, which MATLAB drops."""
    return [shape] if len(shape) >= rank else [(*shape, *[1] * rank)[:rank]]


def _ones_anywhere(shape: Shape, rank: int) -> list[Shape]:
    """The shapes of `rank` axes that would be this one once axes of length 1 were dropped."""
    if len(shape) >= rank:
        return [shape]
    long = [size for size in shape if size != 1]
    placed = (dict(zip(places, long, strict=True)) for places in combinations(range(rank), len(long)))
    return [tuple(sizes.get(axis, 1) for axis in range(rank)) for sizes in placed]


def _agreed_sizes(arrays: Mapping[str, np.ndarray], axes: Axes) -> dict[str, int] | None:
    """The length of each axis, if the arrays agree on them."""
    sizes = {"T": max(len(array) for array in arrays.values())}
    for name, array in arrays.items():
        if array.ndim != 1 + len(axes[name]) or len(array) not in (1, sizes["T"]):
            return None
        for axis, size in zip(axes[name], array.shape[1:], strict=True):
            if sizes.setdefault(axis, size) != size:
                return None
    return sizes


def _readings(
    arrays: Mapping[str, np.ndarray], axes: Axes, shapes: Iterable[list[Shape]], slots_last: bool
) -> Iterator[Reading]:
    """The readings that fit, given the shapes that each array may have."""
    for choice in product(*shapes):
        taken = {name: array.reshape(shape) for (name, array), shape in zip(arrays.items(), choice, strict=True)}
        if slots_last:
            taken = {name: np.moveaxis(array, -1, 0) for name, array in taken.items()}
        if sizes := _agreed_sizes(taken, axes):
            yield Reading(slots_last, sizes, taken)


def _distinct(readings: Iterable[Reading]) -> list[Reading]:
    kept: list[Reading] = []
    for reading in readings:
        if not any(_same(reading.arrays, other.arrays) for other in kept):
            kept.append(reading)
    return kept


def read_problem_axes(
    arrays: Mapping[str, np.ndarray], stated: Mapping[str, int | None], slots_last: bool | None
) -> tuple[Reading, list[str]]:
    """The one reading of a problem's arrays, and a note if another would fit too.

    Beamroom's own layout, with the slots first in every array, stands wherever it fits, and its axes are put back where
    habit drops them before they are tried anywhere else. Among the other layouts there is no guessing.
    stated: the lengths of the axes I and B, where the file gives them.
    """
    has_subbands = (stated["B"] or 1) > 1 or any(arrays[name].ndim > 3 for name in CHANNELS if name in arrays)
    axes = {name: each.split() for name, each in problem_axes(has_subbands).items()}
    known = {axis: size for axis, size in stated.items() if size}
    shapes = [(array.shape, 1 + len(axes[name])) for name, array in arrays.items()]
    before = [_ones_before(*each) for each in shapes]
    after = [_ones_after(*each) for each in shapes]
    anywhere = [_ones_anywhere(*each) for each in shapes]

    def fitting(*ways: tuple[list[list[Shape]], bool]) -> list[Reading]:
        allowed = [(options, last) for options, last in ways if slots_last in (None, last)]
        readings = [reading for options, last in allowed for reading in _readings(arrays, axes, options, last)]
        return [each for each in readings if all(each.sizes.get(axis, 1) == size for axis, size in known.items())]

    def own_layout(readings: list[Reading]) -> list[Reading]:
        return [reading for reading in readings if not (reading.slots_last or reading.shares_arrays)]

    by_any = fitting((anywhere, False), (anywhere, True))
    found = _distinct(own_layout(fitting((after, False), (before, False))) or own_layout(by_any) or by_any)
    if not found:
        wanted = ", ".join(f"{name} (T, {', '.join(axes[name])})" for name in ARRAYS)
        if known:
            wanted += " with " + " and ".join(f"{axis} = {size}" for axis, size in known.items())
        raise InputError(
            f"the shapes do not fit each other: it has {_shapes_text(arrays)}, and needs {wanted}. "
            "T may come last in them all, and an array without T serves every slot"
        )
    chosen, *rivals = found
    if rivals:
        remedy = _SAY_WHICH
        if chosen.slots_last == rivals[0].slots_last:
            remedy = "give tile_rows and tile_columns, or keep all the axes of each array"
        raise InputError(
            f"the shapes can be read in two ways, with {chosen} or with {rivals[0]}; {remedy}. "
            f"It has {_shapes_text(arrays)}"
        )
    for other in fitting((before, False), (after, True)):
        if len(other.arrays["direct"]) > 1 and not _same(chosen.arrays, other.arrays):
            remedy = _SAY_WHICH if other.slots_last else "give tile_rows and tile_columns"
            return chosen, [f"The arrays were read with {chosen}, but also fit with {other}. To say which, {remedy}."]
    return chosen, []


def _by_slot(array: np.ndarray, slots: int, shape: Shape, slots_last: bool) -> np.ndarray | None:
    """`array` as (slots, *shape), or as (1, *shape) if it serves all slots, or None if it is neither."""
    for count in (slots, 1):
        saved = (*shape, count) if slots_last else (count, *shape)
        both_empty = array.size == 0 and 0 in saved
        if both_empty or np.squeeze(array).shape == tuple(size for size in saved if size != 1):
            return np.moveaxis(array.reshape(saved), -1 if slots_last else 0, 0)
    return None


def fit_known_axes(
    arrays: Mapping[str, np.ndarray], slots: int, shapes: Mapping[str, Shape], slots_last: bool | None
) -> dict[str, np.ndarray]:
    """Arrays whose shape for one slot is known, each with a first axis of the length `slots`, or 1 to serve all."""
    attempts = []
    for last in (False, True) if slots_last is None else (slots_last,):
        taken = {name: _by_slot(array, slots, shapes[name], last) for name, array in arrays.items()}
        attempts.append({name: array for name, array in taken.items() if array is not None})
    nearest = max(attempts, key=len)
    if misfits := {name: array for name, array in arrays.items() if name not in nearest}:
        wanted = ", ".join(f"{name} {' x '.join(map(str, (slots, *shapes[name])))}" for name in misfits)
        raise InputError(
            f"the shapes do not fit the problem: it has {_shapes_text(misfits)}, and needs {wanted}. "
            "The slots may come last in all the arrays, and an array without them serves every slot"
        )
    own_layout = all(len(array) == slots for array in nearest.values())
    if not own_layout and any(len(other) == len(arrays) and not _same(nearest, other) for other in attempts):
        raise InputError(f"the shapes can be read in two ways, with slots first or last; {_SAY_WHICH}")
    return nearest
