"""What is measured now and then during a training."""

from typing import SupportsFloat

Curves = dict[str, list[float]]  # "x", and whatever was measured at each x


def record(curves: Curves, **measured: SupportsFloat) -> None:
    for name, value in measured.items():
        curves.setdefault(name, []).append(float(value))
