"""The MSE of data split across Dask workers. Only coefficients and gradients are sent."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from ..core.arguments import require_integer
from ..core.objective import cache_last_call

Load = Callable[[Any], Any]
Shard = tuple[np.ndarray, np.ndarray, float]  # X, y and a checksum.


@contextmanager
def local_cluster(workers: int = 2) -> Iterator[Any]:
    """A Dask client for worker processes on this computer, each using one core."""
    workers = require_integer(workers, "workers")
    import dask
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        directory = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        with dask.config.set(
            {"temporary-directory": directory, "distributed.scheduler.work-stealing": False}
        ):
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                # Even with no dashboard the scheduler serves HTTP, by default on a fixed port.
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                memory_limit=0,  # A shard spilled to disk would be read back at every iteration.
                silence_logs=logging.CRITICAL,
            )
        stack.enter_context(cluster)
        yield stack.enter_context(Client(cluster, set_as_default=False))


def load_shard(load: Load, shard: Any) -> Shard:
    """On a worker: load one shard, and raise an error that names it if it is invalid."""
    name = f"shard {shard!r:.200}"
    try:
        X, y = (np.asarray(array, dtype=float) for array in load(shard))
    except Exception as error:
        raise ValueError(f"{name} did not load as numbers (X, y): {error!r}") from error
    if X.size == 0:
        raise ValueError(f"{name} is empty")
    if X.ndim != 2 or y.shape not in [(len(X),), (len(X), 1)]:
        raise ValueError(f"{name} needs X of shape (m, d) and m labels, not {X.shape}, {y.shape}")
    for label, values in ("X", X), ("y", y):
        if not np.isfinite([values.min(), values.max()]).all():
            index = np.argwhere(~np.isfinite(values))[0].tolist()
            raise ValueError(f"{name} has a missing or infinite value at {label}{index}")
    return X, y.ravel(), float(X.sum() + y.sum())


@np.errstate(all="ignore")
def compute_shard_sums(shard: Shard, a: np.ndarray) -> tuple[float, np.ndarray, float]:
    """On a worker: sums rather than means, so that unequal shards are weighted by size."""
    X, y, checksum = shard
    residuals = X @ a - y
    return residuals @ residuals, 2 * (residuals @ X), checksum


class ShardedMSE:
    """`value` and `gradient` of the MSE over all shards; `load(shard)` gives one shard's (X, y).

    Without a client it runs its own local cluster, until `close()` or the end of a `with` block.
    """

    def __init__(self, load: Load, shards: Iterable[Any], client: Any = None) -> None:
        if not callable(load):
            raise TypeError(f"load must be a function, not {type(load).__name__}")
        if isinstance(shards, str) or not isinstance(shards, Iterable):
            raise TypeError(f"shards must be a list of arguments for load, not {shards!r:.60}")
        self.shards = list(shards)
        if not self.shards:
            raise ValueError("shards is empty")
        with ExitStack() as stack:
            self.client = stack.enter_context(local_cluster()) if client is None else client
            workers = sorted(self.client.nthreads()) or [None]
            self.assigned_workers = [workers[i % len(workers)] for i in range(len(self.shards))]
            self.futures = self.submit(partial(load_shard, load, shard) for shard in self.shards)
            for future in self.futures:
                stack.callback(future.release)
            summaries = self.submit(
                [lambda s: (*s[0].shape, s[2])] * len(self.futures), self.futures
            )
            row_counts, column_counts, self.checksums = zip(*self.client.gather(summaries))
            for shard, column_count in zip(self.shards, column_counts):
                if column_count != column_counts[0]:
                    expected = f"shard {self.shards[0]!r} has {column_counts[0]}"
                    raise ValueError(f"shard {shard!r} has {column_count} columns, but {expected}")
            self.rows, self.columns = sum(row_counts), column_counts[0]
            self.evaluate_cached = cache_last_call(self.gather_sums)
            self.cleanup = stack.pop_all()

    def submit(self, tasks: Iterable[Callable[..., Any]], *arguments: list[Any]) -> list[Any]:
        """One task for each shard, on its assigned worker or, if that has exited, on another."""
        return [
            self.client.submit(*call, workers=worker, allow_other_workers=bool(worker), pure=False)
            for worker, *call in zip(self.assigned_workers, tasks, *arguments)
        ]

    def gather_sums(self, a: np.ndarray) -> tuple[float, np.ndarray]:
        sums = self.submit([partial(compute_shard_sums, a=a)] * len(self.futures), self.futures)
        squared_errors, gradients, checksums = zip(*self.client.gather(sums))
        for shard, current, initial in zip(self.shards, checksums, self.checksums):
            if not np.isclose(current, initial, rtol=1e-9, atol=0):
                raise RuntimeError(f"shard {shard!r} changed when it was loaded again")
        return float(sum(squared_errors)) / self.rows, np.sum(gradients, axis=0) / self.rows

    def evaluate(self, a: Any) -> tuple[float, np.ndarray]:
        if not self.futures:
            raise RuntimeError("this ShardedMSE is closed")
        a = np.array(a, dtype=float)
        if a.shape != (self.columns,):
            raise ValueError(f"a has shape {a.shape}, but the shards have {self.columns} columns")
        return self.evaluate_cached(a)

    def value(self, a: Any) -> float:
        return self.evaluate(a)[0]

    def gradient(self, a: Any) -> np.ndarray:
        return self.evaluate(a)[1].copy()

    def close(self) -> None:
        """Free the shards, and stop the cluster if this object started it."""
        self.cleanup.close()
        self.futures = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
