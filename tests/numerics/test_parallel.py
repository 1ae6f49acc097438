import os
import time

import joblib
import pytest

from oddsbox.numerics import parallel


def worker_of(seconds):
    time.sleep(seconds)
    return os.getpid()


def test_a_small_job_starts_no_workers():
    assert set(parallel.map_blocks(worker_of, [0] * 5, n_jobs=2)) == {os.getpid()}


def test_a_long_job_goes_to_workers(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_WORKERS_SECONDS", 0)
    workers = list(parallel.map_blocks(lambda _: os.getpid(), range(6), n_jobs=2))
    assert os.getpid() not in workers[-3:]


@pytest.mark.parametrize("backend", ["multiprocessing", "threading", "sequential"])
def test_joblib_s_other_backends(backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert list(parallel.map_blocks(abs, [-1, -2, -3], n_jobs=None)) == [1, 2, 3]
