"""Helpers get no machine code of their own, and yet behave in an entry point as they do in Python."""

import numpy as np
import pytest

from beamroom.numeric import compiling
from beamroom.numeric.compiling import numba_callable, numba_entry_point, numba_inner_loop


@numba_inner_loop
def largest(values):
    if not len(values):
        raise ValueError("there are no values")
    found = values[0]
    for value in values:
        found = max(found, value)
    return found


@numba_callable
def powers(values, count):
    return [values**power / largest(values) for power in range(count)]


def last_power(values):
    return powers(values, 3)[-1]


def test_results_and_errors_pass_through_helpers_when_compiled_and_when_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    for is_loaded in (False, True):
        compiled = numba_entry_point(last_power)
        assert compiled(np.array([1.0, 4.0, 2.0])).tolist() == [0.25, 4, 1]
        assert bool(compiled.stats.cache_hits) == is_loaded
        with pytest.raises(ValueError, match="there are no values"):
            compiled(np.zeros(0))
