"""`beamroom bench`."""

import pkgutil
from collections.abc import Callable
from itertools import groupby
from typing import Annotated

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.output import print_json, print_notes, print_rows, showing_progress
from beamroom.common.errors import InputError
from beamroom.solvers.settings import Settings

_BENCHMARKS = {
    "solver": "solver:quality",
    "bits": "solver:phase_bits",
    "elements": "solver:elements",
    "batches": "solver:batches",
    "traces": "traces:loading",
    "turns": "turns:scheduling",
    "lifted": "turns:lifting",
    "gpu": "solver:gpu",
    "policies": "baselines:policies",
    "sdr": "baselines:sdr",
    "snapshots": "snapshots:snapshots",
    "commands": "whole_commands:features",
    "planning": "whole_commands:planning",
    "stations": "stations:stations",
    "rooms": "rooms:rooms",
    "limits": "limits:refusals",
}
_USUAL = list(_BENCHMARKS)[:5]


def bench_command(extra: dict[str, str]) -> Callable[..., None]:
    """`extra` has the window's benchmarks, each as MODULE:FUNCTION. They take a seed and a count of slots."""
    benchmarks = {name: f"beamroom.benchmarks.{place}" for name, place in _BENCHMARKS.items()} | extra
    names = ", ".join(benchmarks)

    def bench(
        parts: Annotated[list[str] | None, Argument(help=f"Any of {names}. The first five by default.")] = None,
        seed: Annotated[int, Option(min=0, help="Of the generated problems.")] = 1,
        slots: Annotated[
            int | None,
            Option(
                min=1,
                max=100_000,
                help="For each set: 24, or 1,024 for gpu, 4 for lifted, 1 for sdr and 18,000 for playback.",
            ),
        ] = None,
        as_json: options.AsJson = False,
    ) -> None:
        """Measure speed, quality and memory on generated problems."""
        from beamroom.numeric.warm_up import warm_up
        from beamroom.simulation.frames import compiled_parts

        report = {}
        if unknown := [part for part in parts or () if part not in benchmarks]:
            raise InputError(f"there is no benchmark {unknown[0]!r}; there are {names}")
        with showing_progress():
            warm_up(*compiled_parts(Settings()))
        for part in parts or _USUAL:
            print_notes([f"Measuring {part}..."])
            count = slots or {"gpu": 1024, "sdr": 1, "lifted": 4, "playback": 18_000}.get(part, 24)
            with showing_progress():
                rows = report[part] = pkgutil.resolve_name(benchmarks[part])(seed, count)
            if not as_json:
                for _, table in groupby(rows, key=list):  # rows with other columns are another table
                    print_rows(list(table))
                    print(flush=True)
        if as_json:
            print_json(report)

    return bench
