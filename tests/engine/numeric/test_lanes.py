import numba
import numpy as np
import pytest

from beamroom.numeric import lanes


@numba.njit
def _apply(values):
    storage = lanes.lane_zeros((4,))
    pairs = lanes.lane_zeros((2, 2))
    storage[0] = values
    real = lanes.real_lanes(storage)
    z = lanes.complex_lanes(pairs)
    real[1] = lanes.exp(real[0])
    real[2] = lanes.log1p(real[1])
    real[3] = lanes.sqrt(real[1]) / (2.0 - lanes.minimum(real[0], 1.0))
    z[0] = lanes.phasor(real[0])
    z[1] = lanes.times_conjugate(z[0] * z[0] * real[0], lanes.from_parts(1.0, real[0])) - lanes.conjugate(z[0])
    return storage, pairs


@pytest.mark.slow
def test_lanes_agree_with_numpy():
    for x in np.random.default_rng(0).uniform(-25, 25, (50, lanes.LANES)).astype(np.float32).astype(float):
        real, pairs = _apply(x)
        z = pairs[:, 0] + 1j * pairs[:, 1]
        assert real.ctypes.data % 32 == 0
        np.testing.assert_allclose(real[1], np.exp(x), rtol=2e-6)
        np.testing.assert_allclose(real[2], np.log1p(np.exp(x)), rtol=2e-6)
        np.testing.assert_allclose(real[3], np.exp(x / 2) / (2 - np.minimum(x, 1)), rtol=2e-6)
        np.testing.assert_allclose(z[0], np.exp(1j * x), atol=3e-6)
        np.testing.assert_allclose(z[1], np.exp(2j * x) * x * (1 - 1j * x) - np.exp(-1j * x), rtol=1e-5)
