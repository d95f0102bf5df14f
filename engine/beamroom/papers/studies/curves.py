"""What is measured now and then during a training."""

from typing import SupportsFloat

Curves = dict[str, list[float]]  # "x", and whatever was measured at each x


def is_check(done: int, total: int, checks: int) -> bool:
    """True `checks` times as `done` runs from 1 to `total`, evenly, and always at the end."""
    return done * checks // total > (done - 1) * checks // total


def record(curves: Curves, **measured: SupportsFloat) -> None:
    for name, value in measured.items():
        curves.setdefault(name, []).append(float(value))
