"""What a job says when its Dask cluster fails. The cluster is on this computer's loopback address."""

import json
import os
import subprocess
import sys
import time

import pytest
from distributed import Client, Future

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.jobs import run_job

LONG_S = 60


@pytest.fixture
def cluster(tmp_path):
    """The address and the process of a scheduler with one worker. It gives a task up when that worker dies."""
    file = tmp_path / "scheduler.json"
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"]
    roles = (["scheduler", "--port=0"], ["worker", "--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"])
    environment = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], env=environment, stderr=subprocess.DEVNULL)
        for role in roles
    ]
    try:
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"], processes[0]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_task_that_ends_its_worker_is_told_from_one_that_raises(cluster, tmp_path):
    address, _ = cluster
    with pytest.raises(FileNotFoundError):
        list(run_job(os.stat, [tmp_path / "absent"], scheduler=address))
    with pytest.raises(InputError, match="one task ended every worker"):
        list(run_job(os._exit, [1], scheduler=address))


def test_a_lost_scheduler_is_named_without_a_traceback(cluster, caplog):
    address, scheduler = cluster
    job = run_job(time.sleep, [0, LONG_S], scheduler=address)
    with progress.cancelled_when(scheduler.kill), pytest.raises(InputError, match=f"lost the connection to {address}"):
        list(job)
    assert "Traceback" not in caplog.text


def test_work_that_the_cluster_cancels_is_reported(cluster):
    address, _ = cluster

    def cancel_everything():
        keys = other.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))
        other.cancel([Future(key, other) for key in keys], force=True)

    with Client(address, set_as_default=False) as other:
        job = run_job(time.sleep, [LONG_S], scheduler=address)
        with progress.cancelled_when(cancel_everything), pytest.raises(InputError, match="cancelled the work"):
            list(job)
