"""Where the work runs: in processes on this machine, or on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from .options import Text, options_under

CONNECT_SECONDS = 5
_option = options_under("Workers")


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[int | None, _option("N", "Processes; by default a long job uses all cores.")] = None
    scheduler: Annotated[Text, _option("ADDRESS", "Run on this Dask cluster instead.")] = None


@contextmanager
def working(workers: Workers) -> Iterator[int | None]:
    """Yield the library's `n_jobs`, with joblib pointed at the cluster if there is one."""
    if workers.jobs is not None and workers.scheduler is not None:
        raise ValueError("--jobs is for this machine, and --scheduler uses all of a cluster: give only one.")
    if workers.jobs == 0:
        raise ValueError("--jobs must be a number of processes, or -1 for all cores; got 0.")
    if workers.scheduler is None:
        yield workers.jobs
        return
    with _without_error_logs(), _cluster(workers.scheduler):
        yield None


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client, TimeoutError
    except ImportError as error:
        raise ValueError("--scheduler needs Dask: install it with pip install 'oddsbox[dask]'.") from error
    from joblib import parallel_config

    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call, unused-ignore]
    except (OSError, ValueError, TypeError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address!r}. Give --scheduler the address that `dask scheduler` "
            "printed, such as tcp://host:8786, or leave it out to use this machine."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise ValueError(
                f"The cluster has no workers: start some with `dask worker {address}`."
            ) from error
        try:
            with parallel_config(backend="dask"):
                yield
        except CancelledError as error:
            raise ValueError(
                f"The cluster at {address} dropped the work: restart it, and run again."
            ) from error


@contextmanager
def _without_error_logs() -> Iterator[None]:
    """Dask logs tracebacks for a lost connection, which we report in one line."""
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
