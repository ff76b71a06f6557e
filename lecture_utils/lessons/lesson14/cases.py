"""Random inputs for lesson 14's exercises, and drivers that call an answer as the lesson does."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

import numpy as np

from ... import rules
from ...autodiff import Tensor, adjoints
from ...exercises.kinds import Arguments, Mistake, Misuse
from ...exercises.sampling import draw_array, draw_choice, draw_integer, draw_positive
from ...exercises.values import format_inline
from ..shared.cases import make_array
from ..shared.rule_exercises import draw_run, run_rule

WEIGHT_COUNT = 20_000  # In each drawn layer. Two right draws then differ in size by about 0.7%.
POINTS = make_array((1, 2), (2, -1), (-1, 0), (0, 3), (3, 1))
POINTS_TEXT = "the given rows of the table (1, 2), (2, −1), (−1, 0), (0, 3), (3, 1)"

NO_GRAPH = Mistake(
    "no_graph",
    "Your result is not a `Tensor` computed from those that you were given, so `backward` cannot "
    "follow it. Taking `.data` leaves the graph.",
)
NO_MEAN = Mistake("no_mean", "Your loss is not one number. End with a mean over the examples.")
IGNORES_RNG = Mistake(
    "ignores_rng",
    "Your function drew nothing from `rng`. Use it, so that the caller's seed decides the weights.",
)
RETURNS_COPIES = Mistake(
    "copied",
    "The tensors that you return differ from those in `params`. Update the given tensors "
    "themselves, through `p.data`, and return `params`.",
)


@dataclass(frozen=True)
class NamedFunction:
    """A function of any arguments, with the text that a verdict prints for it."""

    formula: str
    function: Callable[..., Any]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def draw_scores(rng: np.random.Generator, size: int) -> np.ndarray:
    """In half of the tables, whole rows or single scores are moved by ±1000."""
    m, k = draw_integer(rng, 1, (size + 3) // 2), draw_integer(rng, 2, (size + 4) // 2)
    Z = draw_array(rng, m, k) * draw_choice(rng, [1, 1, 1, 1, 10])
    if rng.random() < 0.5:
        Z += 1000 * rng.integers(-1, 2, (m, draw_choice(rng, [1, k])))
    return Z


def draw_softmax_input(rng: np.random.Generator, size: int) -> Arguments:
    return (draw_scores(rng, size).astype(int if rng.random() < 0.15 else float),)


def draw_labelled_scores(rng: np.random.Generator, size: int) -> Arguments:
    Z = draw_scores(rng, size)
    return Z, rng.integers(Z.shape[1], size=len(Z))


def draw_predictions(rng: np.random.Generator, size: int) -> Arguments:
    """Scores with one largest entry in each row, and labels of which none, some or all match."""
    m, k = draw_integer(rng, 1, min(size + 1, 8)), draw_integer(rng, 2, min(size + 1, 8))
    Z = draw_array(rng, m, k) + draw_choice(rng, [0, 0, 0, -10, 1000, -1000])
    Z[np.arange(m), Z.argmax(axis=1)] += 0.25
    is_copied = rng.random(m) < draw_choice(rng, [0, 0.5, 0.5, 1])
    return Z, np.where(is_copied, Z.argmax(axis=1), rng.integers(k, size=m))


def differentiate_result(result: Any, leaves: list[Tensor]) -> Any:
    """A result's value, and the gradient of the sum of its entries for each leaf."""
    if result is None or result is Ellipsis:
        return result
    if not (isinstance(result, Tensor) and result.edges):
        raise Misuse("the result has no graph", NO_GRAPH)
    adjoint = adjoints(result.sum())
    return result.data, [adjoint.get(leaf, np.zeros(leaf.shape)) for leaf in leaves]


def measure_derivatives(result: Any, *_: Any) -> np.ndarray:
    value, gradients = result
    return np.concatenate([value.shape, value, *gradients], axis=None)


def describe_derivatives(result: Any, *_: Any) -> str:
    value, gradients = result
    return f"{format_inline(value)}, with the gradient {', '.join(map(format_inline, gradients))}"


def differentiate_loss(function: Any, Z: np.ndarray, y: np.ndarray) -> Any:
    """In the lesson, the scores are a computed tensor, which `Z -= c` replaces by a new one."""
    scores = (leaf := Tensor(Z)) + 0
    loss = function(scores, y)
    Z[...] = scores.data  # Lets the checker see a mutation.
    if isinstance(loss, Tensor) and loss.data.size > 1:
        raise Misuse(f"the loss has shape {loss.shape}", NO_MEAN)
    is_computed = isinstance(loss, Tensor) and loss.edges
    return differentiate_result(loss.reshape(()) if is_computed else loss, [leaf])


def draw_parameters(rng: np.random.Generator, widths: list[int]) -> list[np.ndarray]:
    return [draw_array(rng, *shape) for n, k in pairwise(widths) for shape in ((n, k), (k,))]


def draw_network(rng: np.random.Generator, size: int) -> Arguments:
    """From 1 to 4 layers. No hidden unit is at ReLU's kink, where right answers may differ."""
    layer_count = draw_integer(rng, 1, (size + 3) // 3)
    while True:
        widths = [draw_integer(rng, 1, 2 + size // 4) for _ in range(layer_count + 1)]
        params = draw_parameters(rng, widths)
        H = X = draw_array(rng, draw_integer(rng, 1, 3), widths[0])
        for W, b in zip(params[:-2:2], params[1::2]):
            if abs(Z := H @ W + b).min() < 1e-6:
                break
            H = np.maximum(Z, 0)
        else:
            return params, X


def differentiate_scores(function: Any, params: list[np.ndarray], X: np.ndarray) -> Any:
    leaves = [Tensor(p) for p in params]
    result = function(given := leaves.copy(), X)
    params[:] = [p.data if isinstance(p, Tensor) else p for p in given]  # Shows any mutation.
    return differentiate_result(result, leaves)


def draw_layer(rng: np.random.Generator, size: int) -> Arguments:
    """From one input and many units to many inputs and few units."""
    n_in = round(draw_positive(rng, 1, 2500)) if size > 1 else round(WEIGHT_COUNT**0.5)
    n_out = WEIGHT_COUNT // n_in
    return n_in, n_out, np.random.default_rng(draw_integer(rng, 0, 2**32))


def sample_weights(function: Any, n_in: int, n_out: int, rng: np.random.Generator) -> Any:
    """A layer's shape, its root mean square, and the fraction of its entries above 0."""
    state = rng.bit_generator.state
    W = function(n_in, n_out, rng)
    if not (isinstance(W, np.ndarray) and W.ndim == 2):
        return W
    if rng.bit_generator.state == state:
        raise Misuse("rng was not used", IGNORES_RNG)
    return {"shape": W.shape, "size": np.linalg.norm(W) / W.size**0.5, "positive": np.mean(W > 0)}


def measure_weights(sample: Any, *_: Any) -> list[float]:
    # Adding 1 makes the relative tolerance as wide for the fraction as its sampling error needs.
    return [*sample["shape"], sample["size"], 1 + sample["positive"]]


def describe_weights(sample: Any, *_: Any) -> str:
    return "shape {shape}, typical size {size:.2g}, {positive:.0%} above 0".format(**sample)


def compute_line_loss(params: list[Tensor], rows: np.ndarray) -> Tensor:
    (w, b), (x, y) = params, POINTS[rows].T
    return ((w * x + b - y) ** 2).mean()


def compute_layer_loss(params: list[Tensor], rows: np.ndarray) -> Tensor:
    H: Any = POINTS[rows]
    for W, b in zip(params[::2], params[1::2]):
        H = (H @ W + b).sin()
    return H.sum()


LINE_LOSS = NamedFunction(f"the MSE of wx + b on {POINTS_TEXT}", compute_line_loss)
LAYER_LOSS = NamedFunction(
    f"the sum of H, after H = sin(H @ W + b) for each W and b, from {POINTS_TEXT}",
    compute_layer_loss,
)
RULES = [
    NamedFunction("Adam", rules.adam()),
    NamedFunction("momentum, with β = 0.9", rules.momentum()),
]


def draw_sgd_run(rng: np.random.Generator, size: int) -> Arguments:
    """Two or four tensors of equal or unequal shapes, and mini-batches that may repeat."""
    batch_count = draw_integer(rng, 1, (size + 4) // 3)
    batches = [rng.permutation(5)[: draw_integer(rng, 1, 3)] for _ in range(batch_count)]
    if rng.random() < 0.2:
        batches.append(batches[0].copy())
    step = draw_positive(rng, 0.005, 0.1) * (rng.random() > 0.04)
    if size == 6 and rng.random() < 0.2:  # A long run that stops before convergence.
        batches, step = [rng.permutation(5)[:2] for _ in range(110)], 1e-4
    if size < 7:
        return LINE_LOSS, [draw_array(rng, 1), draw_array(rng, 1)], batches, step
    widths = [2, *(draw_integer(rng, 1, 3) for _ in range(draw_integer(rng, 1, 2)))]
    return LAYER_LOSS, draw_parameters(rng, widths), batches, step


def draw_varying_schedule(rng: np.random.Generator, step: float) -> NamedFunction:
    """Learning rates of at most `step`, which decrease, increase, or increase from 0."""
    schedules = [
        NamedFunction(f"k ↦ {step}/(k + 1)", lambda k: step / (k + 1)),
        NamedFunction(f"k ↦ {step}(k + 1)/(k + 2)", lambda k: step * (k + 1) / (k + 2)),
        NamedFunction(f"k ↦ {step}k/(k + 1)", lambda k: step * k / (k + 1)),
    ]
    return draw_choice(rng, schedules)


def draw_training_run(rng: np.random.Generator, size: int) -> Arguments:
    *problem, step = draw_sgd_run(rng, size)
    return *problem, draw_choice(rng, RULES), draw_varying_schedule(rng, step)


def run_loop(loop: Any, batch_loss: Any, params: list[np.ndarray], *others: Any) -> Any:
    """The entries of the tensors that the loop returns, or whatever else it returns."""
    result = loop(batch_loss, given := [Tensor(p) for p in params], *others)
    if not (isinstance(result, list | tuple) and all(isinstance(p, Tensor) for p in result)):
        return result
    entries = [np.concatenate([p.data for p in tensors], axis=None) for tensors in (result, given)]
    if not np.array_equal(entries[0], entries[1], equal_nan=True):
        raise Misuse("params was not updated", RETURNS_COPIES)
    return entries[0]


def run_sgd(loop: Any, batch_loss: Any, params: Any, batches: Any, step: float) -> Any:
    return run_loop(loop, batch_loss, params, batches, step)


def run_training(
    loop: Any, batch_loss: Any, params: Any, batches: Any, rule: Any, schedule: Any
) -> Any:
    return run_loop(loop, batch_loss, params, batches, rule, schedule)


def draw_rule_run(rng: np.random.Generator, size: int) -> Arguments:
    """A network's rule gets both matrices and vectors, and its `step` may follow a schedule."""
    grad, x0, step, n_steps = draw_run(rng, size, ndim=draw_integer(rng, 1, 2))
    is_scheduled = size > 3 and rng.random() < 0.4
    return grad, x0, draw_varying_schedule(rng, step) if is_scheduled else step, n_steps


def follow_rule(rule: Any, grad: Any, x0: np.ndarray, step: Any, n_steps: int) -> Any:
    """As `run_rule`, where `step` is a number or a function of the iteration."""
    if not callable(step):
        return run_rule(rule, grad, x0, step, n_steps)
    rates = map(step, count())
    return run_rule(lambda x, g, _, memory: rule(x, g, next(rates), memory), grad, x0, 0, n_steps)


def draw_adamw_run(rng: np.random.Generator, size: int) -> Arguments:
    grad, x0, step, n_steps = draw_rule_run(rng, size)
    max_step = max(map(step, range(n_steps))) if callable(step) else step
    decay = draw_positive(rng, 0.001, 0.9 / max(max_step, 0.01)) if rng.random() < 0.85 else 0
    return grad, x0, step, decay, n_steps


def follow_adamw(
    adamw: Any, grad: Any, x0: np.ndarray, step: Any, decay: float, n_steps: int
) -> Any:
    return follow_rule(lambda *given: adamw(*given, decay, rules.adam()), grad, x0, step, n_steps)


def draw_schedule(rng: np.random.Generator, size: int) -> Arguments:
    """A warm-up of any length from 0 to total - 1."""
    total = draw_integer(rng, 2, 3 * size if size < 10 else 300)
    warmup = draw_choice(rng, [0, 1, total - 1, *rng.integers(total, size=5).tolist()])
    return draw_choice(rng, [1, *(draw_positive(rng, 1e-8, 30) for _ in range(5))]), warmup, total


def list_rates(schedule: Any, peak: float, warmup: int, total: int) -> Any:
    rates = [schedule(k, peak, warmup, total) for k in range(total)]
    return rates[0] if rates[0] is Ellipsis or all(rate is None for rate in rates) else rates


def draw_gradients(rng: np.random.Generator, size: int) -> Arguments:
    """Vectors and matrices whose joint norm is 0, far below, near or far above the limit."""
    scale = draw_choice(rng, [1, 1, 1, 0.1, 1e3, 1e6])
    shapes = [
        [draw_integer(rng, 1, 2 + size // 4) for _ in range(draw_integer(rng, 1, 2))]
        for _ in range(draw_integer(rng, 1, (size + 3) // 3))
    ]
    grads = [draw_array(rng, *shape) * scale * (rng.random() < 0.85) for shape in shapes]
    norm = np.linalg.norm(np.concatenate(grads, axis=None)) or 1
    limit = norm * draw_choice(rng, [0.1, 0.5, 0.8, 0.95, 1.05, 2, 100])
    return grads, draw_choice(rng, [1, *[max(0.05, float(f"{limit:.3g}"))] * 4])


def measure_gradients(arrays: Any, grads: list[np.ndarray], limit: float) -> np.ndarray:
    if [g.shape for g in arrays] != [g.shape for g in grads]:
        raise ValueError("expected a list of arrays with the shapes of grads")
    return np.concatenate(list(arrays), axis=None)
