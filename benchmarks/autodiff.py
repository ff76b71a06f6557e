"""Forward and backward through a network, ours against PyTorch's, on one thread."""

from functools import partial
from time import thread_time
from timeit import Timer

import numpy as np
from threadpoolctl import threadpool_limits

from lecture_utils.autodiff import Tensor
from tools.course import NO_TORCH_REASON, has_torch

# Rows, and the widths of the layers.
SIZES = [
    (1, (64, 32, 10)),
    (32, (64, 32, 10)),
    (128, (64, 32, 10)),
    (32, (64, 32, 32, 32, 10)),
    (64, (64, 64, 10)),
    (128, (64, 128, 10)),
    (256, (64, 256, 10)),
    (1024, (784, 512, 10)),
]


def scores(parameters, X):
    *hidden, last, bias = parameters
    for W, b in zip(hidden[::2], hidden[1::2]):
        X = (X @ W + b).relu()
    return X @ last + bias


def ours(parameters, X, y):
    for p in parameters:
        p.grad = None
    z = scores(parameters, X)
    z = z - z.data.max(1, keepdims=True)
    (z.exp().sum(1).log() - z[np.arange(len(y)), y]).mean().backward()


def theirs(parameters, X, y, loss):
    for p in parameters:
        p.grad = None
    loss(scores(parameters, X), y).backward()


def measure_cpu_times(*calls):
    """Each call's CPU time in µs: the best of nine interleaved rounds."""
    timers = [Timer(call, timer=thread_time) for call in calls]
    count = max(1, timers[0].autorange()[0] // 4)
    return np.min([[timer.timeit(count) for timer in timers] for _ in range(9)], 0) / count * 1e6


def main():
    import torch

    def same_operations(z, y):
        z = z - z.detach().amax(1, keepdim=True)
        return (z.exp().sum(1).log() - z[torch.arange(len(y)), y]).mean()

    torch.set_num_threads(1)
    rng, fused = np.random.default_rng(0), torch.nn.functional.cross_entropy
    rivals = [(same_operations, torch.float64), (fused, torch.float64), (fused, torch.float32)]
    print("| Network | Rows | Ours, µs | Same operations | `cross_entropy` | And float32 |")
    print("|---|---|---|---|---|---|")
    for rows, widths in SIZES:
        X, y = rng.normal(size=(rows, widths[0])), rng.integers(10, size=rows)
        shapes = [shape for n, k in zip(widths, widths[1:]) for shape in ((n, k), (k,))]
        arrays = [rng.normal(size=shape) / np.sqrt(shape[0]) for shape in shapes]
        mine = [Tensor(array) for array in arrays]
        calls = [partial(ours, mine, X, y)]
        calls[0]()
        for loss, dtype in rivals:
            twins = [torch.tensor(array, dtype=dtype, requires_grad=True) for array in arrays]
            calls += [partial(theirs, twins, torch.tensor(X, dtype=dtype), torch.tensor(y), loss)]
            calls[-1]()
            np.testing.assert_allclose(twins[0].grad, mine[0].grad, atol=1e-3)
        with threadpool_limits(1):
            own, *others = measure_cpu_times(*calls)
        ratios = " | ".join(f"{other / own:.2f}" for other in others)
        print(f"| {'-'.join(map(str, widths))} | {rows} | {own:,.0f} | {ratios} |")


if __name__ == "__main__":
    if has_torch():
        main()
    else:
        print(f"This comparison {NO_TORCH_REASON}.")
