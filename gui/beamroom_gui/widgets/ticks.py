"""Where an axis has its ticks."""

import numpy as np

_ROUNDING = 1e-9


def round_step(length: float, most: int) -> float:
    """The least of 1, 2 and 5 times a power of ten that cuts `length` into at most `most` steps."""
    decade = 10 ** np.floor(np.log10(length / most))
    return next(decade * factor for factor in (1, 2, 5, 10) if length / (decade * factor) <= most + _ROUNDING)


def round_values(low: float, high: float, most: int) -> list[float]:
    """The multiples of that step from `low` to `high`."""
    step = round_step(high - low, most)
    multiples = np.arange(np.ceil(low / step - _ROUNDING), high / step + _ROUNDING)
    return (multiples * step + 0.0).round(9).tolist()  # adding zero turns −0 into 0
