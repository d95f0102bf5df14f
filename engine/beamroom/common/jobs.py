"""Long work in other processes: spawned here, or on a Dask cluster. Leaving a job early ends its processes."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from typing import Any

from beamroom.common import progress
from beamroom.common.errors import InputError

_WORKER_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WORKER_ENVIRONMENT["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # or loky takes the loading of torch for a leak
_POLL_S, _CONNECT_S = 0.05, 10
_working = ContextVar("working", default=False)
_reports: Any = None  # in a spawned worker, the queue to its parent


def in_a_job() -> bool:
    return _working.get()


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def _begin(reports: Any, parent: int) -> None:
    global _reports
    _reports = reports
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends its workers
    os.dup2(2, 1)  # whatever a user's solver prints must not mix with the command's result

    def end_with_parent() -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _call[Task, Outcome](work: Callable[[Task], Outcome], task: Task) -> Outcome:
    token = _working.set(True)
    try:
        with progress.listening(_reports and _reports.put):
            return work(task)
    finally:
        _working.reset(token)


class _Spawned:
    """Processes here. loky, unlike the standard pool, can kill them, and does not run the user's script in each."""

    def __init__(self, stack: ExitStack, workers: int) -> None:
        import loky

        self._workers = workers
        self._reports = loky.backend.get_context().SimpleQueue()
        stack.callback(self._reports.close)
        self._pool = loky.ProcessPoolExecutor(
            workers, initializer=_begin, initargs=(self._reports, os.getpid()), env=_WORKER_ENVIRONMENT
        )
        stack.callback(self._pool.shutdown, kill_workers=True)

    def capacity(self) -> int:
        return self._workers

    def submit(self, *call: Any) -> Future:
        return self._pool.submit(*call)

    def reports(self) -> Iterator[Any]:
        while not self._reports.empty():
            yield self._reports.get()

    def outcome[Outcome](self, future: Future[Outcome]) -> Outcome:
        return future.result()


@contextmanager
def _silenced(logger: str) -> Iterator[None]:
    log = logging.getLogger(logger)
    was_disabled = log.disabled
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = was_disabled


class _Cluster:
    """A Dask cluster as a pool. Its own failures become InputErrors, and those of the work pass as they are."""

    def __init__(self, stack: ExitStack, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            advice = 'in the checkout, run pip install ".[cluster]"'
            raise InputError(f"scheduler: Dask is not installed; {advice}") from None
        try:
            self._client = Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"scheduler: cannot reach {address}: {error}") from None
        stack.enter_context(_silenced("distributed.batched"))  # it logs a lost connection as a traceback
        stack.callback(self._close)
        self._address = address
        self._pool = self._client.get_executor(pure=False)

    def _close(self) -> None:
        """This also cancels the tasks. A client that is trying to reconnect would log its end as a traceback."""
        with _silenced("distributed.client"):
            self._client.close()

    def _need_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> InputError:
        return InputError(f"scheduler: lost the connection to {self._address}")

    def capacity(self) -> int:
        self._need_connection()
        try:
            return sum(self._client.nthreads().values())
        except OSError:
            raise self._lost() from None

    def submit(self, *call: Any) -> Future:
        try:
            return self._pool.submit(*call)
        except Exception:  # a closed client raises no one kind
            self._need_connection()
            raise

    def reports(self) -> Iterator[Any]:
        """A cluster's workers send none."""
        return iter(())

    def outcome[Outcome](self, future: Future[Outcome]) -> Outcome:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise InputError(
                f"scheduler: one task ended every worker of {self._address} that tried it, perhaps for want of memory"
            ) from None
        except CancelledError:
            self._need_connection()
            raise InputError(f"scheduler: {self._address} cancelled the work, perhaps because it restarted") from None


def run_job[Task, Outcome](
    work: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    workers: int | None = None,
    scheduler: str | None = None,
    relay: progress.Listener = progress.report,
) -> Generator[tuple[Task, Outcome]]:
    """Each task with its outcome, as they finish.

    Cancelling ends the workers. `relay` gets what spawned workers report.
    """
    with ExitStack() as stack:
        pool = _Cluster(stack, scheduler) if scheduler else _Spawned(stack, workers or usable_cores())
        running: dict[Future[Outcome], Task] = {}
        waiting = iter(tasks)
        try:
            while True:
                size = pool.capacity()
                for task in islice(waiting, max(2 * size + 1 - len(running), 0)):
                    running[pool.submit(_call, work, task)] = task
                if not running:
                    return
                if not size:
                    relay(progress.Progress(0, f"waiting for a worker to join {scheduler}"))
                progress.checkpoint()
                finished = wait(running, _POLL_S, FIRST_COMPLETED).done
                for news in pool.reports():
                    relay(news)
                for future in finished:
                    yield running.pop(future), pool.outcome(future)
        except BrokenExecutor:
            raise InputError("a worker process ended abruptly, perhaps for want of memory") from None


def run_apart[Task, Outcome](work: Callable[[Task], Outcome], task: Task) -> Outcome:
    """One call in a process of its own, so that it can be cancelled at any moment."""
    [(_, outcome)] = run_job(work, [task], workers=1)
    return outcome
