"""Array operations that numba lacks or runs slowly.

Each is defined as array code, which NumPy and torch run, and is followed by the loops that compiled code runs
in its place. `xp` is the array module.
"""

from typing import Any

import numpy as np

from beamroom.numeric.compiling import numba_loops_for

Array = Any  # a NumPy array or a torch tensor
Module = Any  # numpy or torch


def like(xp: Module, values: Array, example: Array) -> Array:
    """`values` in the precision of `example`. For array code only."""
    return values.astype(example.dtype) if xp is np else values.to(example.dtype)


def row_sum(matrix: Array) -> Array:
    return matrix.sum(1)


@numba_loops_for(row_sum)
def _row_sum(matrix: Array) -> Array:
    sums = np.zeros(matrix.shape[0], matrix.dtype)
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            sums[i] += matrix[i, j]
    return sums


def column_sum(matrix: Array) -> Array:
    return matrix.sum(0)


@numba_loops_for(column_sum)
def _column_sum(matrix: Array) -> Array:
    sums = np.zeros(matrix.shape[1], matrix.dtype)
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            sums[j] += matrix[i, j]
    return sums


def diagonal(square: Array) -> Array:
    return square.diagonal()


@numba_loops_for(diagonal)
def _diagonal(square: Array) -> Array:
    entries = np.empty(len(square), square.dtype)
    for i in range(len(square)):
        entries[i] = square[i, i]
    return entries


def off_diagonal_sum(xp: Module, square: Array) -> Array:
    """Each row's sum without its diagonal entry, which may dwarf the rest."""
    return (square - xp.diag(square.diagonal())).sum(1)


@numba_loops_for(off_diagonal_sum)
def _off_diagonal_sum(xp: Module, square: Array) -> Array:
    sums = np.zeros(len(square))
    for i in range(len(square)):
        for j in range(len(square)):
            sums[i] += 0.0 if i == j else square[i, j]
    return sums


def bordered(xp: Module, first: Array, on: Array, off: Array) -> Array:
    """N by N+1: the column `first`, then a square whose row n holds on[n] on the diagonal and off[n] elsewhere."""
    square = xp.where(xp.diag(xp.ones_like(on)) != 0, on[:, None], off[:, None])
    return xp.concatenate((first[:, None], square), 1)


@numba_loops_for(bordered)
def _bordered(xp: Module, first: Array, on: Array, off: Array) -> Array:
    matrix = np.empty((len(first), len(first) + 1), first.dtype)
    for i in range(len(first)):
        matrix[i, 0] = first[i]
        for j in range(len(first)):
            matrix[i, j + 1] = on[i] if i == j else off[i]
    return matrix


def joined(xp: Module, head: Array, tails: tuple[Array, ...], scale: Array) -> Array:
    """`head`, and then the `tails` end to end times `scale`, in the precision of `head`."""
    return xp.concatenate((head, like(xp, xp.concatenate(tails) * scale, head)))


@numba_loops_for(joined)
def _joined(xp: Module, head: Array, tails: tuple[Array, ...], scale: Array) -> Array:
    result = np.empty(len(head) + len(scale), head.dtype)
    for i in range(len(head)):
        result[i] = head[i]
    i = 0
    for tail in tails:
        for value in tail:
            result[len(head) + i] = value * scale[i]
            i += 1
    return result


def product(left: Array, right: Array) -> Array:
    """left @ right, for complex matrices."""
    return left @ right


@numba_loops_for(product)
def _product(left: Array, right: Array) -> Array:
    # Real and imaginary parts side by side make the inner loop one that vectorises.
    result = np.zeros((left.shape[0], right.shape[1]), np.complex128)
    sums, plain, turned = result.view(np.float64), right.view(np.float64), (1j * right).view(np.float64)
    for i in range(left.shape[0]):
        for k in range(left.shape[1]):
            real, imaginary = left[i, k].real, left[i, k].imag
            for j in range(plain.shape[1]):
                sums[i, j] += real * plain[k, j] + imaginary * turned[k, j]
    return result


def hermitian(matrix: Array) -> Array:
    return matrix.conj().T


@numba_loops_for(hermitian)
def _hermitian(matrix: Array) -> Array:
    result = np.empty((matrix.shape[1], matrix.shape[0]), matrix.dtype)
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            result[j, i] = matrix[i, j].conjugate()
    return result


def loaded_inverse(xp: Module, gram: Array, load: Array) -> Array:
    """(gram + diag(load))^-1, for a Hermitian `gram` that the load makes positive definite."""
    return xp.linalg.inv(gram + xp.diag(load))


@numba_loops_for(loaded_inverse)
def _loaded_inverse(xp: Module, gram: Array, load: Array) -> Array:
    # Gauss-Jordan in place. A positive definite matrix needs no pivoting, and NaN passes through unraised.
    result = gram.copy()
    size = len(load)
    for i in range(size):
        result[i, i] += load[i]
    row = np.empty(size, np.complex128)
    for pivot in range(size):
        scale = 1.0 / result[pivot, pivot].real
        result[pivot, pivot] = 1.0
        for j in range(size):
            row[j] = complex(result[pivot, j].real * scale, result[pivot, j].imag * scale)
        for i in range(size):
            factor = result[i, pivot]
            result[i, pivot] = 0.0
            for j in range(size):
                result[i, j] -= factor * row[j]
        for j in range(size):
            result[pivot, j] = row[j]
    return result


def water_level(xp: Module, ground: Array, widths: Array, volume: Array) -> Array:
    """For each row n, the level w at which sum_g widths[n, g] max(w - ground[g], 0) equals volume[n]."""
    order = xp.argsort(ground)
    width = widths[:, order].cumsum(1)
    filled = volume[:, None] + (widths * ground)[:, order].cumsum(1)
    return xp.amin(xp.where(width > 0, filled / (width + (width == 0)), xp.inf), 1)


@numba_loops_for(water_level)
def _water_level(xp: Module, ground: Array, widths: Array, volume: Array) -> Array:
    # Newton's method from above, which is exact on a piecewise-linear function and needs no sorting.
    levels = np.empty(len(volume))
    for n in range(len(volume)):
        level = np.inf
        for _ in range(len(ground) + 1):
            width, filled = 0.0, volume[n]
            for g in range(len(ground)):
                wet = widths[n, g] if ground[g] <= level else 0.0
                width += wet
                filled += wet * ground[g]
            lower = filled / width
            if not lower < level:
                break
            level = lower
        levels[n] = level
    return levels


def dot(left: Array, right: Array) -> Array:
    return (left * right).sum()


@numba_loops_for(dot)
def _dot(left: Array, right: Array) -> Array:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


def add_scaled(target: Array, factor: Array, vector: Array) -> Array:
    """target + factor * vector, in float32. `target` may be overwritten."""
    return target + factor * vector


@numba_loops_for(add_scaled)
def _add_scaled(target: Array, factor: Array, vector: Array) -> Array:
    single = np.float32(factor)
    for i in range(len(target)):
        target[i] += single * vector[i]
    return target


def select(xp: Module, condition: Array, chosen: Array, otherwise: Array) -> Array:
    """`chosen if condition else otherwise`, in a form that a batch can run."""
    return xp.where(condition, chosen, otherwise)


@numba_loops_for(select)
def _select(xp: Module, condition: Array, chosen: Array, otherwise: Array) -> Array:
    return chosen if condition else otherwise


def surely(xp: Module, condition: Array) -> bool:
    """`condition`, for a short cut that changes no result. A batch cannot branch, so for torch it is False."""
    return xp is np and bool(condition)


@numba_loops_for(surely)
def _surely(xp: Module, condition: Array) -> bool:
    return condition
