"""Many slots on every core, in order and in flat memory."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context

from beamroom.common.jobs import usable_cores

_SHORT_JOB_S = 0.25  # threads lengthen each task, so they join only a job that lasts longer than this


def in_order[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int | None = None
) -> Iterator[Outcome]:
    """`map`, on threads: the kernels release the GIL. Only a few tasks are taken ahead of the reader."""
    start_alone = not workers
    tasks = iter(tasks)
    workers = workers or usable_cores()
    started = time.perf_counter()
    if workers == 1 or start_alone:
        for task in tasks:
            yield work(task)
            if workers > 1 and time.perf_counter() - started >= _SHORT_JOB_S:
                break
    pool = ThreadPoolExecutor(workers, "beamroom-batch")
    pending: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(copy_context().run, work, task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
