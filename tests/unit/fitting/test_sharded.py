import os
import subprocess
import sys
import time

import nbformat
import numpy as np
import psutil
import pytest
from nbclient import NotebookClient

from lecture_utils.descent import gradient_descent
from lecture_utils.fitting.sharded import ShardedMSE, local_cluster
from lecture_utils.losses import mse, mse_gradient

SIZES = [1, 7, 300, 41, 2000]
A = np.array([0.5, -1, 2])


def loader():
    """A local function travels to the workers whole; one in this module would need importing."""

    def load(rows):
        random = np.random.default_rng(rows)
        X = np.c_[np.ones(rows), random.normal(size=(rows, 2))]
        return X, X @ [1, 2, 3] + random.normal(size=rows)

    return load


load = loader()
X, y = (np.concatenate(parts) for parts in zip(*map(load, SIZES)))
SERIAL = gradient_descent(lambda a: mse(a, X, y), A, lambda a: mse_gradient(a, X, y), 0.3)


@pytest.fixture(scope="module")
def client():
    with local_cluster(workers=2) as client:
        yield client


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_unequal_shards_give_the_serial_answer(client):
    with ShardedMSE(load, SIZES, client) as objective:
        assert objective.rows == len(y)
        assert objective.value(A) == pytest.approx(mse(A, X, y), rel=1e-12)
        objective.gradient(A)[:] = 0
        np.testing.assert_allclose(objective.gradient(A), mse_gradient(A, X, y), rtol=1e-12)


def test_a_step_is_one_round_trip_and_the_shards_stay_put(client, monkeypatch):
    with ShardedMSE(load, SIZES, client) as objective:
        homes, trips, gather = client.who_has(objective.futures), [], client.gather
        monkeypatch.setattr(client, "gather", lambda tasks: trips.append(1) or gather(tasks))
        run = gradient_descent(objective.value, A, objective.gradient, 0.3)
        assert run.status == "converged" and run.steps < len(trips) <= run.steps + 3
        np.testing.assert_allclose(run.path, SERIAL.path, rtol=1e-12)
        assert client.who_has(objective.futures) == homes
        assert len({tuple(workers) for workers in homes.values()}) == 2


def test_files_with_labels_in_a_column(client, tmp_path):
    files = [tmp_path / f"{rows}.npy" for rows in SIZES]
    for file, rows in zip(files, SIZES):
        np.save(file, np.column_stack(load(rows)))
    with ShardedMSE(lambda file: np.hsplit(np.load(file), [3]), files, client) as objective:
        assert objective.value(A) == pytest.approx(mse(A, X, y))


def test_closing_frees_the_shards_and_leaves_the_client(client):
    objective = ShardedMSE(load, SIZES, client)
    with pytest.raises(ValueError, match="3 columns"):
        objective.value([1, 2])
    objective.close()
    objective.close()
    with pytest.raises(RuntimeError, match="closed"):
        objective.value(A)
    assert eventually(lambda: not any(client.has_what().values()))
    assert client.submit(abs, -1).result() == 1


@pytest.mark.parametrize(
    "contents, words",
    [
        (([[1, 2, 3], [1, 2, np.nan]], [1, 2]), r"missing or infinite value at X\[1, 2\]"),
        (([[1, 2, 3]], [np.inf]), r"missing or infinite value at y\[0\]"),
        (([[1, 2]], [1]), "2 columns, but shard 7 has 3"),
        ((np.ones((0, 3)), []), "empty"),
        (([[1, 2, 3]], [1, 2]), "m labels"),
        (([[1, 2, "three"]], [1]), "three"),
        (None, "did not load"),
    ],
)
def test_a_bad_shard_is_named(client, contents, words):
    with pytest.raises(ValueError, match=f"shard 'bad' .*{words}"):
        ShardedMSE(lambda shard: contents if shard == "bad" else load(shard), [7, "bad"], client)


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="shards"):
        ShardedMSE(load, [])
    with pytest.raises(TypeError, match="shards"):
        ShardedMSE(load, "data.csv")
    with pytest.raises(TypeError, match="load"):
        ShardedMSE(SIZES, load)
    with pytest.raises(ValueError, match="workers"), local_cluster(0):
        pass


def test_a_killed_worker_changes_nothing_unless_its_shard_does():
    def unseeded(rows):
        return np.random.default_rng().random((rows, 3)), np.ones(rows)

    with ShardedMSE(load, SIZES) as objective:
        fickle = ShardedMSE(unseeded, [5, 6], objective.client)
        victim, survivor = map(psutil.Process, objective.client.run(os.getpid).values())

        def kill(k, a):
            if k == 5:
                victim.kill()

        run = gradient_descent(objective.value, A, objective.gradient, 0.3, watch=kill)
        assert run.status == "converged" and not victim.is_running()
        np.testing.assert_allclose(run.path, SERIAL.path, rtol=1e-12)
        with pytest.raises(RuntimeError, match="shard [56] changed"):
            fickle.value(A)
    assert not survivor.is_running() and objective.client.status == "closed"


LESSON = """
import os, sys, tempfile, numpy as np, psutil
from threadpoolctl import threadpool_info
from lecture_utils.fitting.sharded import ShardedMSE, local_cluster
assert "dask" not in sys.modules and "distributed" not in sys.modules

def ports(process):
    return {c.laddr for c in process.net_connections() if c.status == "LISTEN"}

tempfile.tempdir = os.getcwd()
kernel = psutil.Process()
before = ports(kernel)
with local_cluster(workers=2) as client:
    objective = ShardedMSE(lambda n: (np.ones((n, 1)), np.full(n, n)), [1, 3], client)
    print(objective.value([0]), objective.value([1e300]))
    workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]
    assert len(workers) == 2 and kernel not in workers
    assert {port.ip for p in [kernel, *workers] for port in ports(p) - before} == {"127.0.0.1"}
    assert all(worker.memory_info().rss < 120e6 for worker in workers)
    pools = client.run(lambda: threadpool_info()).values()
    assert {pool["num_threads"] for found in pools for pool in found} == {1}
objective.close()
assert not any(worker.is_running() for worker in workers)
assert ports(kernel) == before
assert not os.listdir(), os.listdir()
"""


@pytest.mark.slow
def test_in_a_kernel_it_is_silent_small_local_and_tidy(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(LESSON)])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    assert [(out.name, out.text) for out in notebook.cells[0].outputs] == [("stdout", "7.0 inf\n")]


def test_a_script_that_forgets_to_close_still_exits_quietly():
    script = (
        "from lecture_utils.fitting.sharded import ShardedMSE\n"
        "objective = ShardedMSE(lambda n: ([[1.0]], [n]), [1, 3])\n"
        "print(objective.value([0]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "5.0\n", "")
