import threading
import weakref

import pytest

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.progress import Progress
from beamroom_gui.worker import Policy, Worker

PATIENCE_S = 30


class Watched:
    """A worker, with all that it has signalled."""

    def __init__(self, qtbot, policy, prepare=None):
        self.qtbot = qtbot
        self.worker = Worker("test", policy, prepare)
        self.heard = []
        self.threads = set()
        for name in ("progressed", "yielded", "returned", "failed"):
            getattr(self.worker, name).connect(lambda news, name=name: self._hear(name, news))
        self.worker.cancelled.connect(lambda: self._hear("cancelled", None))

    def _hear(self, name, news):
        self.heard.append((name, news))
        self.threads.add(threading.current_thread())

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.worker.busy, timeout=1000 * PATIENCE_S)
        return self.heard


@pytest.fixture
def watch(qtbot):
    made = []

    def make(policy, prepare=None):
        made.append(Watched(qtbot, policy, prepare))
        return made[-1]

    yield make
    for each in made:
        each.worker.shut_down()


def start_endless_work(worker):
    """Submit work that ends only when it is cancelled, with a last report, and wait until it runs."""
    running = threading.Event()

    def work():
        running.set()
        try:
            while True:
                progress.checkpoint()
        finally:
            progress.report("so far")

    worker.submit(work)
    assert running.wait(PATIENCE_S)


def test_progress_partial_results_and_the_result_arrive_in_order_on_the_gui_thread(watch):
    def work():
        progress.report(Progress(0.5, "halfway"))
        progress.report([1])
        return threading.current_thread().name

    watched = watch(Policy.IN_ORDER)
    watched.worker.submit(work)
    assert watched.wait() == [("progressed", Progress(0.5, "halfway")), ("yielded", [1]), ("returned", "beamroom-test")]
    assert isinstance(watched.heard[0][1], Progress)
    assert watched.threads == {threading.main_thread()}


def test_a_failure_becomes_a_message_and_the_worker_lives_on(watch):
    def refuse():
        raise InputError("no such file")

    outcomes = []
    watched = watch(Policy.IN_ORDER)
    for work in (refuse, lambda: 1 / 0, lambda: "fine"):
        watched.worker.submit(work, outcomes.append, lambda error: outcomes.append(f"failed: {error}"))
    watched.wait()
    assert outcomes[0] == "failed: no such file"
    assert outcomes[1].startswith("failed: That failed unexpectedly: ZeroDivisionError")
    assert outcomes[2] == "fine"


def test_the_newest_task_wins_and_nothing_more_is_heard_of_the_others(watch):
    watched = watch(Policy.NEWEST_WINS)
    start_endless_work(watched.worker)
    for number in range(30):
        watched.worker.submit(lambda number=number: number)
    assert watched.wait() == [("returned", 29)]


def test_a_cancelled_task_still_gives_its_last_report(watch):
    watched = watch(Policy.NEWEST_WINS)
    start_endless_work(watched.worker)
    watched.worker.cancel()
    assert watched.wait() == [("yielded", "so far"), ("cancelled", None)]


def test_no_newer_task_interrupts_the_preparation(watch):
    preparing = threading.Event()
    superseded = threading.Event()
    prepared = []

    def prepare():
        preparing.set()
        superseded.wait(PATIENCE_S)
        progress.checkpoint()
        prepared.append(True)

    watched = watch(Policy.NEWEST_WINS, prepare)
    watched.worker.submit(lambda: "old")
    assert preparing.wait(PATIENCE_S)
    watched.worker.submit(lambda: "new")
    superseded.set()
    assert watched.wait() == [("returned", "new")]
    assert len(prepared) == 2


def test_shutting_down_finishes_ordered_work_and_cancels_the_rest(watch, qtbot):
    written = []
    ordered = watch(Policy.IN_ORDER)
    newest = watch(Policy.NEWEST_WINS)
    for number in range(5):
        ordered.worker.submit(lambda number=number: written.append(number))
    start_endless_work(newest.worker)
    ordered.worker.shut_down()
    newest.worker.shut_down()
    qtbot.wait(10)
    assert written == [0, 1, 2, 3, 4]
    assert ordered.heard == newest.heard == []


@pytest.mark.parametrize("policy", Policy)
def test_what_a_task_holds_is_freed_on_the_gui_thread(watch, policy):
    class Work:
        def __call__(self):
            return None

    freed_on = []
    watched = watch(policy)
    for _ in range(200):
        work = Work()
        weakref.finalize(work, lambda: freed_on.append(threading.current_thread()))
        watched.worker.submit(work)
        del work
    watched.wait()
    assert freed_on == [threading.main_thread()] * 200
