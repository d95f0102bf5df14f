"""Many slots on every core, in order and in flat memory."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
_SHORT_JOB_S = 0.25  # threads lengthen each task, so they join only a job that lasts longer than this


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(work: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int | None = None) -> Iterator[Outcome]:
    """`map`, on threads: the kernels release the GIL. Only a few tasks are taken ahead of the reader."""
    tasks, started = iter(tasks), time.perf_counter()
    alone_s = math.inf if (workers or usable_cores()) == 1 else 0.0 if workers else _SHORT_JOB_S
    while time.perf_counter() - started < alone_s:
        if not (task_left := list(islice(tasks, 1))):
            return
        yield work(task_left[0])
    workers = workers or usable_cores()
    pool = ThreadPoolExecutor(workers, "beamroom-batch")
    pending: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
