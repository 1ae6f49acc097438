"""Blocks of work through joblib, under whatever backend the caller has configured."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import TypeVar

Block = TypeVar("Block")
Result = TypeVar("Result")

# Starting worker processes takes about a second, so shorter jobs are done without them.
WORTH_WORKERS_SECONDS = 2.0


def map_blocks(
    work: Callable[[Block], Result], blocks: Sequence[Block], n_jobs: int | None
) -> Iterator[Result]:
    """The results in order. With `n_jobs` None, a long job uses all cores or what joblib is set to use."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or isinstance(n_jobs, bool) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of workers, -1 for all cores, or None; got {n_jobs!r}.")
    if n_jobs == 1:
        yield from map(work, blocks)
        return
    from joblib import Parallel, delayed, parallel

    backend, configured_jobs = parallel.get_active_backend()
    done = 0
    # A caller who has set up a backend, such as a cluster, has paid for its workers already.
    if configured_jobs is None and type(backend) is parallel.BACKENDS[parallel.DEFAULT_BACKEND]:
        n_jobs, quickest = n_jobs or -1, float("inf")
        while done < len(blocks):
            start = time.perf_counter()
            result = work(blocks[done])
            quickest, done = min(quickest, time.perf_counter() - start), done + 1
            yield result
            if len(blocks) - done > 1 and quickest * (len(blocks) - done) > WORTH_WORKERS_SECONDS:
                break
    if done < len(blocks):
        # The block travels inside its task. Dask would scatter an argument to one worker, and lose it if
        # that worker died.
        tasks = (delayed(partial(work, block))() for block in blocks[done:])
        # The multiprocessing backend can only return every result at once.
        yield from Parallel(n_jobs, return_as="generator" if backend.supports_return_generator else "list")(
            tasks
        )
