"""A folder of finished runs. Each is on disk before it counts, and is keyed by all that it depends on."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from beamroom.common import jobs, progress
from beamroom.common.errors import InputError
from beamroom.common.files import read_text, reason, write_bytes
from beamroom.common.outputs import Kind, claim, claim_folder, ends_of

NAME = "runs.jsonl"
_LINE_START = b'{"key": "'
_MAX_BYTES = 2_000_000_000
# It returns what JSON can hold, and must survive the trip to a worker, as a partial of a module's function does.
Work = Callable[[], Mapping[str, Any]]


def _is_journal(path: Path) -> bool:
    """Whether a file holds a run, or only the start of its first, which a crash cut short."""
    ends = ends_of(path).strip()
    is_cut_short = ends[: len(_LINE_START)] == _LINE_START[: len(ends)] and b"}" not in ends
    return is_cut_short or b'", "figures": {' in ends


def read_runs(folder: Path) -> dict[str, Any]:
    """The figures of each finished run, by its key."""
    if not (folder / NAME).is_file():
        return {}
    runs = {}
    for line in read_text(folder / NAME, _MAX_BYTES).splitlines():
        try:
            entry = json.loads(line)
            runs[entry["key"]] = dict(entry["figures"])
        except ValueError, KeyError, TypeError:
            continue  # cut short by a crash, so that run is done again
    return runs


class Journal:
    """The finished runs, by their keys."""

    def __init__(self, folder: Path | None = None, force: bool = False) -> None:
        """Without a folder, results last only as long as this object. `force` takes a folder that is not ours."""
        self.folder = folder
        self.results: dict[str, Any] = {}
        if folder is None:
            return
        if not (folder / NAME).is_file():
            claim_folder(folder, force)
        elif force and not _is_journal(folder / NAME):
            write_bytes(folder / NAME, b"")
        else:
            claim(folder / NAME, Kind("a list of runs", _is_journal))
            self.results = read_runs(folder)

    def append(self, results: Mapping[str, Mapping[str, Any]]) -> None:
        """Add finished runs, once they are safely on disk."""
        if self.folder:
            lines = "".join(f"\n{json.dumps({'key': key, 'figures': figures})}" for key, figures in results.items())
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                with (self.folder / NAME).open("a", encoding="utf-8") as file:
                    file.write(lines)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError as error:
                raise InputError(f"{self.folder}: cannot write: {reason(error)}") from None
        self.results.update(results)

    def complete(
        self,
        work: Mapping[str, Work],
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[str]:
        """Do whatever is not yet done, and yield each key once its result is safe."""
        self.append({})
        missing = [(key, each) for key, each in work.items() if key not in self.results]
        if not missing:
            return
        before = len(work) - len(missing)
        started = 0.0
        progress.report(progress.Progress(before / len(work), f"{before} of {len(work)} runs; starting the workers"))
        workers = min(workers or jobs.usable_cores(), len(missing))
        now = progress.Progress(before / len(work), f"{before} of {len(work)} runs")

        # A long run's own progress is added to the count.
        relay = progress.reworded(lambda news: now._replace(doing=f"{now.doing} ({news})"))
        finished = jobs.run_job(_do, missing, workers, scheduler, relay)
        try:
            for done, ((key, _), figures) in enumerate(finished, 1):
                self.append({key: figures})
                if done == 1:  # the first run also pays for starting up, so the clock starts after it
                    started = time.perf_counter()
                count = f"{before + done} of {len(work)} runs"
                fraction = (before + done) / len(work)
                now = progress.Progress.since(started, done - workers, len(missing) - done, fraction, count)
                progress.report(now)
                yield key
        finally:
            finished.close()


def _do(task: tuple[str, Work]) -> Mapping[str, Any]:
    _, work = task
    return work()
