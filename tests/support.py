"""Problems to solve, and a check of solutions that shares no code with Beamroom."""

from dataclasses import replace

import numpy as np

from beamroom import Problem


def gaussian(random, *shape):
    return (random.normal(size=shape) + 1j * random.normal(size=shape)) / np.sqrt(2)


def random_problem(seed=0, users=4, antennas=4, elements=16, tiles=8, snr_db=20.0, wanted=0.5, **changes):
    """Rayleigh channels in units of the noise. Aligned on one user, the IRS is about twice the direct amplitude."""
    random = np.random.default_rng(seed)
    amplitude = 10 ** (snr_db / 20)
    requests = random.random((users, tiles)) < wanted
    requests[np.arange(users), random.integers(tiles, size=users)] = True
    fields = {
        "direct": amplitude * gaussian(random, users, antennas),
        "irs_user": amplitude * 2.5 / max(elements, 1) * gaussian(random, users, elements),
        "bs_irs": gaussian(random, elements, antennas),
        "requests": requests,
        "power_w": 1.0,
        "noise_w": 1.0,
        "bandwidth_hz": 1e9,
        "window_s": 0.005,
        "tile_s": 1.0,
        "kappa": 10.0,
        "bitrates_mbps": np.arange(2.0, 12.0),
        "tile_rows": 1,
        "tile_columns": tiles,
    }
    return Problem(**fields | changes)


def with_subbands(problem, count, seed=0):
    """The problem on `count` sub-bands, in each of which every path has faded a little in its own way."""
    if count == 1:
        return problem
    random = np.random.default_rng(seed)
    hops = {name: getattr(problem, name) for name in ("direct", "irs_user", "bs_irs")}
    return replace(problem, **{name: hop * (1 + gaussian(random, count, *hop.shape) / 2) for name, hop in hops.items()})


def plain_rates(problem, solution):
    """The common rate and each private rate, user by user."""
    turn = np.diag(np.exp(1j * solution.phases)) if len(solution.phases) < 2000 else None
    common = []
    private = []
    for n, wanted in enumerate(problem.requests):
        hop = problem.irs_user[n].conj().astype(complex)
        hop = hop * np.exp(1j * solution.phases) if turn is None else hop @ turn
        heard = np.abs((problem.direct[n].conj() + hop @ problem.bs_irs) @ solution.beams) ** 2
        interference = np.delete(heard, [0, n + 1]).sum() + problem.noise_w
        private.append(np.log2(1 + heard[n + 1] / interference))
        if solution.served[n] and wanted.any():
            common.append(np.log2(1 + heard[0] / (heard[n + 1] + interference)))
    return min(common, default=0.0), np.array(private)


def assert_feasible(problem, solution):
    slack = 1 + 1e-6
    common, private = plain_rates(problem, solution)
    assert (np.abs(solution.beams) ** 2).sum() <= problem.power_w * slack
    assert ((solution.phases >= 0) & (solution.phases < 2 * np.pi)).all()
    for shares in (solution.common_share, *solution.private_share):
        assert shares.min() >= 0
        assert shares.sum() <= slack
    assert solution.scheme != "unicast" or not solution.common_share.any()
    mbps = problem.bandwidth_hz * problem.window_s / problem.tile_s / 1e6
    utility = 0.0
    for n, wanted in enumerate(problem.requests & solution.served[:, None]):
        bitrates = solution.bitrate_mbps[n, wanted]
        assert not solution.bitrate_mbps[n, ~wanted].any()
        assert np.isin(bitrates, problem.bitrates_mbps).all()
        share = solution.common_share
        if solution.scheme == "noum":
            for_all = problem.requests[solution.served & problem.requests.any(1)].all(0)
            share = solution.common_split[n] + for_all * (share - solution.common_split.sum(0))
        arriving = mbps * (common * share + private[n] * solution.private_share[n])
        assert (arriving[wanted] * slack >= bitrates).all()
        utility += bitrates.sum() - problem.kappa * bitrates.var() if wanted.any() else 0
    assert abs(solution.utility - utility) <= 1e-6 * max(utility, 1)
    assert solution.solve_seconds > 0


def any_problem(seed, **changes):
    """Of a random size, strength, ladder and kappa."""
    random = np.random.default_rng(seed)
    fields = {
        "users": random.integers(1, 9),
        "antennas": random.integers(1, 7),
        "elements": random.choice([0, 5, 40]),
        "tiles": random.integers(1, 25),
        "snr_db": random.uniform(-5, 45),
        "wanted": random.uniform(0, 0.8),
        "kappa": random.choice([0, 1, 10, 100]),
        "bitrates_mbps": np.cumsum(random.uniform(0.2, 2, random.integers(1, 9))),
        "phase_bits": np.array([random.choice([0, 0, 1, 3])]),
    }
    return random_problem(seed, **fields | changes)


def write_nasrabadi(path, degrees_per_s, latitude_deg, seconds=8):
    time = np.arange(20 * seconds + 1) / 20
    longitude = np.radians(degrees_per_s * time)
    latitude = np.radians(latitude_deg) + 0 * time
    vector = np.cos(latitude) * np.sin(longitude), np.sin(latitude), np.cos(latitude) * np.cos(longitude)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.column_stack((time, np.tile([0, 0, 0, 1], (len(time), 1)), *vector)), "%.7g", ",")
