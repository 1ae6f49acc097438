"""One BLAS thread while the engine runs.

Its matrix products are small. Threads gain nothing on them, and on a busy machine they wait for one
another so long that a search can take fifty times as long.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy  # noqa: F401  (its BLAS must be loaded before the controller looks for it)
from threadpoolctl import ThreadpoolController


class _SharedLimit:
    """The limit is the whole process's, so the first thread in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas")
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._libraries.limit(limits=1))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


one_blas_thread = _SharedLimit()
