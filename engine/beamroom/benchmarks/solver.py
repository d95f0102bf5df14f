"""The solver's quality and speed, and how they grow."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from beamroom.api import slots as api
from beamroom.common.jobs import usable_cores
from beamroom.common.threads import in_order
from beamroom.model.problem import Problem, Solution
from beamroom.solvers.fast import race as fast
from beamroom.solvers.relaxation.descent import Stage
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.relaxation.starts import begin
from beamroom.solvers.settings import Settings
from beamroom.training.problem_sets import SETS, draws, scene_of

Rows = list[dict[str, Any]]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_ms(solutions: list[Solution]) -> float:
    return 1e3 * float(np.median([solution.solve_seconds for solution in solutions]))


def utility_share(solutions: list[Solution], reference: list[Solution]) -> float:
    """Over the slots in which both serve the same number of users."""
    pairs = [
        (a.utility, b.utility) for a, b in zip(solutions, reference, strict=False) if a.served.sum() == b.served.sum()
    ]
    return sum(a for a, _ in pairs) / sum(b for _, b in pairs) if pairs else 0.0


def quality(seed: int, slots: int) -> Rows:
    """On one core. Shares are of the utility that `--effort thorough` finds."""
    from beamroom.benchmarks.baseline import solve_plainly

    rows = []
    for name in SETS:
        scene = scene_of(name, seed)
        problems = draws(scene, slots)
        building = float(np.median([seconds(partial(api.problem_at, scene, slot)) for slot in range(slots)]))
        live, thorough = ([fast.solve(p, Settings(effort=effort)) for p in problems] for effort in ("live", "thorough"))
        plain = [solve_plainly(problem) for problem in problems]
        rows.append(
            {
                "set": name,
                "served": float(np.mean([solution.served for solution in live])),
                "channels_ms": 1e3 * building,
                "live_ms": median_ms(live),
                "live_share": utility_share(live, thorough),
                "thorough_over_live_time": median_ms(thorough) / median_ms(live),
                "plain_over_live_time": median_ms(plain) / median_ms(live),
                "plain_share": utility_share(plain, thorough),
            }
        )
    return rows


def phase_bits(seed: int, slots: int) -> Rows:
    """Shares of the utility with continuous phases."""
    rows = []
    for name in ("paper-10mw", "room-1024"):
        found = [
            [
                fast.solve(problem, Settings())
                for problem in draws(api.open_scene(scene_of(name, seed), {"irs.0.phase_bits": bits}), slots)
            ]
            for bits in range(5)
        ]
        rows.append({"set": name} | {f"{bits}_bit_share": utility_share(found[bits], found[0]) for bits in range(1, 5)})
    return rows


def _peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def elements(seed: int, slots: int) -> Rows:
    """The arena with ever larger panels. The window is short, so that none saturates."""
    rows = []
    for side in (16, 32, 64, 128, 256):
        scene = api.open_scene("arena", {"seed": seed, "irs.0.rows": side, "irs.0.columns": side, "video.window_ms": 6})
        problems = draws(scene, min(slots, 8))
        solve_ms = median_ms([api.solve(problem) for problem in problems])
        peak_mb = _peak_mb(lambda: api.solve(api.problem_at(scene)))  # noqa: B023
        rows.append({"elements": side**2, "solve_ms": solve_ms, "peak_mb": peak_mb})
    return rows


def batches(seed: int, slots: int) -> Rows:
    """Whole runs of the arena to a file, without its channels."""
    scene = api.open_scene("arena", {"seed": seed})
    short = 20 * slots
    long = 250 * slots
    with tempfile.TemporaryDirectory() as folder:
        run = partial(api.run, scene, out=Path(folder, "run.h5"), channels="no")
        parallel = seconds(partial(run, short))
        serial = seconds(partial(run, short, workers=1))
        peaks = {f"peak_mb_{count}_slots": _peak_mb(partial(run, count)) for count in (short, long)}
    return [{"cores": usable_cores(), "slots_per_s": short / parallel, "over_one_core": serial / parallel} | peaks]


def _against_one_core(problems: list[Problem], device: str) -> dict[str, float]:
    from beamroom.solvers.relaxation import batched

    descents = [begin(Slot(scaled, scaled.hopeful), True) for scaled in map(Scaled, problems)]
    stage = Stage(steps=90, stiffness=2.0, sharpness=10.0)
    batched.climb_together([(descents[0].fork(), stage._replace(steps=2))], device)  # loads the device's kernels
    on_cpu = seconds(lambda: [descent.fork().climb(stage) for descent in descents])
    on_device = seconds(lambda: batched.climb_together([(descent.fork(), stage) for descent in descents], device))
    whole_on_cpu = seconds(lambda: [fast.solve(problem, Settings()) for problem in problems])
    whole = seconds(
        lambda: batched.solve_together([fast.rounds(p, Settings()) for p in problems], device, spread=in_order)
    )
    return {"relaxation": on_cpu / on_device, "end_to_end": whole_on_cpu / whole}


def gpu(seed: int, slots: int) -> Rows:
    """Throughput over that of one core, for one start's relaxation and for whole solves."""
    from beamroom.solvers.relaxation import batched

    device = batched.cuda_device()
    names = ("paper-10mw", "room-1024", "room-4096")
    return [
        {"set": name, "slots": slots} | _against_one_core(draws(scene_of(name, seed), slots), device) for name in names
    ]
