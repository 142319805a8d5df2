"""Threads for kernels, which release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_BLAS = ThreadpoolController()
# Once glibc has freed an array this large it reuses smaller ones. Until then it hands each block's
# memory back to the system, and the page faults cost as much as the search.
np.empty(30_000_000, np.uint8)


def in_order(tasks: Iterable[Callable[[], Result]], threads: int) -> Iterator[Result]:
    """The tasks' results, in order. Only a few are in memory at once, and BLAS gets one thread."""
    with _BLAS.limit(limits=1):
        if threads == 1:
            yield from (task() for task in tasks)
            return
        with ThreadPoolExecutor(threads) as pool:
            pending: deque[Future[Result]] = deque()
            for task in tasks:
                pending.append(pool.submit(task))
                if len(pending) > threads:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)
