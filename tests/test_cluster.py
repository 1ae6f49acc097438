"""The library and the command on a real Dask cluster: two worker processes on loopback."""

import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

import oddsbox as ob
from oddsbox.files import frame_to_text

distributed = pytest.importorskip("distributed")

PRIORS = ob.Kumaraswamy((0.5, 2), (0.5, 2))
OPTIONS = ["--prior", "kumaraswamy", "--alpha", "0.5:2", "--beta", "0.5:2"]


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def tables():
    return pd.DataFrame(np.random.default_rng(1).integers(5, 400, (16_000, 4)), columns=list("abcd"))


@pytest.fixture(scope="module")
def on_one_core(tables):
    return ob.analyze_many(tables, PRIORS, n_jobs=1)


def tasks_done(client):
    """How many tasks each worker has run."""
    client.wait_for_workers(2)
    return pd.Series(client.run(lambda dask_worker: dask_worker.state.executed_count))


def oddsbox(*words):
    command = [sys.executable, "-m", "oddsbox", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_batch_is_shared_among_the_workers(client, tables, on_one_core):
    before = tasks_done(client)
    with parallel_config(backend="dask"):
        results = ob.analyze_many(tables, PRIORS)
    assert (tasks_done(client) > before).tolist() == [True, True]
    pd.testing.assert_frame_equal(results, on_one_core, check_exact=True)


def test_a_sweep(client):
    result, before = ob.analyze(ob.Table(54, 68, 14, 51), PRIORS), tasks_done(client)
    with parallel_config(backend="dask"):
        swept = result.sweep(interior=5000)
    assert tasks_done(client).sum() > before.sum()
    pd.testing.assert_frame_equal(swept, result.sweep(interior=5000, n_jobs=1), check_exact=True)


def test_the_command(client, tables, on_one_core, tmp_path):
    tables.to_csv(tmp_path / "tables.csv", index=False)
    before, address = tasks_done(client), client.scheduler.address
    done = oddsbox("batch", tmp_path / "tables.csv", *OPTIONS, "--format", "csv", "--scheduler", address)
    assert done.returncode == 0, done.stderr
    assert tasks_done(client).sum() > before.sum()
    assert done.stdout.splitlines() == frame_to_text(on_one_core, "csv").splitlines()


def test_a_worker_is_killed_part_way(client, tables, on_one_core):
    processes, killed = client.run(os.getpid), []

    def kill_a_busy_worker(done, total):
        busy = [] if killed else [worker for worker, tasks in client.processing().items() if tasks]
        if busy and done < total:
            os.kill(processes[busy[0]], getattr(signal, "SIGKILL", signal.SIGTERM))
            killed.append(processes[busy[0]])

    with parallel_config(backend="dask"):
        results = ob.analyze_many(tables, PRIORS, progress=kill_a_busy_worker)
    assert killed and killed[0] not in client.run(os.getpid).values()
    pd.testing.assert_frame_equal(results, on_one_core, check_exact=True)
