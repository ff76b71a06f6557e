"""Processing a large table in blocks of rows, on as many threads as BLAS may use."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

MAX_THREADS = 4  # Also bounds the pending results, each of which may be a copy of a block.


def split_rows(shape: tuple[int, ...]) -> list[slice]:
    """Blocks of rows that fit in the CPU cache, yet are large enough for a fast matrix product."""
    block_size = min(max(2**18 // shape[1], 256), 2**15)
    return [slice(start, start + block_size) for start in range(0, shape[0], block_size)]


@cache
def get_blas_controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def map_parallel(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """Yield function(item) for each item, in order, with few results pending to bound memory."""
    pools = get_blas_controller().info() if len(items) > 1 else []
    thread_count = min((pool["num_threads"] for pool in pools), default=1)
    if thread_count == 1:
        yield from map(function, items)
        return
    with (
        get_blas_controller().limit(limits=1),
        ThreadPoolExecutor(min(thread_count, MAX_THREADS)) as executor,
    ):
        pending: deque[Any] = deque()
        for item in items:
            pending.append(executor.submit(np.errstate(all="ignore")(function), item))
            if len(pending) > MAX_THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def sum_over_blocks(function: Callable[[slice], Any], shape: tuple[int, ...]) -> list[Any]:
    """Each of the values that `function` returns, summed over the blocks of rows."""
    sums: list[Any] = []
    for results in map_parallel(function, split_rows(shape)):
        sums = [total + result for total, result in zip(sums, results)] or list(results)
    return sums
