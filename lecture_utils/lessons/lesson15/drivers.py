"""Run a learner's PyTorch code: arrays become tensors and a model, and arrays come back."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from ...exercises.code_verdicts import MUTATES_ARGUMENT
from ...exercises.execution import describe_error
from ...exercises.kinds import Mistake, Misuse
from ...support.pytorch import nn, torch

type Array = np.ndarray
type Answer = Callable[..., Any]

MIN_CLASS_COUNT = 3  # With labels of 0 and 1 only, the last class is absent from y.

NO_GRADIENT = Mistake(
    "no_gradient",
    "We watched the parameters, and no gradient ever reached them. Either `backward` is not "
    "called, or no graph leads from the parameters to your loss.",
)
NO_UPDATE = Mistake(
    "no_update",
    "Gradients reached the parameters, but the parameters never moved. Is there an update? Does "
    "it change them in place? Are the gradients still there when it is made?",
)
REBOUND_LEAF = Mistake(
    "no_update",
    "When the error came, your name for the leaf referred to a new tensor, and the leaf had not "
    "moved. Update it in place, with `-=`.",
)
RECORDED_UPDATE = Mistake(
    "no_update",
    "Your update works only on a tensor that asks for no gradient. Put it in a `no_grad` block.",
)
THROUGH_NUMPY = Mistake(
    "numpy_function",
    "You give numpy a tensor from the graph. Use PyTorch's function of the same name. The error "
    "below suggests `detach`, but that would cut the graph.",
)
NOT_A_MODULE = Mistake("wrong_type", "The result is not an `nn.Module`.")
NOT_REGISTERED = Mistake(
    "not_registered",
    "Your network uses weights that `parameters()` does not list, so no optimiser trains them. "
    "Create each layer in `__init__`, as an attribute or in an `nn.ModuleList`, not a plain list.",
)


@contextmanager
def share_as_tensors(*arrays: Array) -> Iterator[list[Any]]:
    """Tensors on the arrays' memory, so that the checker sees a mutation. Shapes are their own."""
    tensors = [torch.from_numpy(array) for array in arrays]
    yield tensors
    if any(tensor.shape != array.shape for tensor, array in zip(tensors, arrays)):
        raise Misuse("the shape of X or y was changed in place", MUTATES_ARGUMENT)


def observe_training(parameters: list[Any], train: Callable[[], Any]) -> Array:
    """The parameters after train(), as one vector. Raises Misuse if they were never trained."""

    def flatten_parameters() -> Array:
        return np.concatenate([p.detach().numpy().ravel() for p in parameters])

    initial, snapshots = flatten_parameters(), []
    for p in parameters:
        p.register_hook(lambda gradient: snapshots.append(flatten_parameters()))
    try:
        train()
    except Exception as error:
        if traceback.extract_tb(error.__traceback__)[-1].name == "__array__":  # Called by numpy.
            raise Misuse(describe_error(error), THROUGH_NUMPY) from error
        raise
    has_moved = (np.array([*snapshots, flatten_parameters()]) != initial).any()
    if not snapshots and not has_moved:
        raise Misuse("no gradient reached the parameters", NO_GRADIENT)
    if not has_moved:
        raise Misuse("the parameters did not move", NO_UPDATE)
    return flatten_parameters()


def is_leaf_rebound(function: Answer, leaf: Any, error: Exception) -> bool:
    """Whether the function's first parameter named another tensor when the error was raised."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code is getattr(function, "__code__", None):
            value = frame.f_locals.get(frame.f_code.co_varnames[0])
            return torch.is_tensor(value) and value is not leaf
    return False


def updates_untracked_leaf(function: Answer, a: Array, *arguments: Any) -> bool:
    """Whether one iteration succeeds if the leaf stops requiring a gradient after `backward`."""
    leaf = torch.tensor(a, requires_grad=True)

    def stop_tracking(tensor: Any) -> None:
        tensor.requires_grad_(False)

    leaf.register_post_accumulate_grad_hook(stop_tracking)
    with suppress(Exception):
        function(leaf, *arguments, 1)
        return not np.array_equal(leaf.detach().numpy(), a)
    return False


def train_leaf(function: Answer, a: Array, X: Array, y: Array, step: float, n_steps: int) -> Array:
    leaf = torch.tensor(a, requires_grad=True)
    try:
        with share_as_tensors(X, y) as data:
            return observe_training([leaf], lambda: function(leaf, *data, step, n_steps))
    except (AttributeError, RuntimeError, TypeError) as error:
        if leaf.grad is not None and np.array_equal(leaf.detach().numpy(), a):
            if is_leaf_rebound(function, leaf, error):
                raise Misuse(describe_error(error), REBOUND_LEAF) from error
            if updates_untracked_leaf(function, a, *data, step):
                raise Misuse(describe_error(error), RECORDED_UPDATE) from error
        raise


def add_optimizer(function: Answer) -> Answer:
    """Adapt a function that takes the leaf's optimiser to take the step size."""
    return lambda a, X, y, lr, n_steps: function(a, torch.optim.SGD([a], lr), X, y, n_steps)


def train_leaf_with_optimizer(
    function: Answer, a: Array, X: Array, y: Array, lr: float, n_steps: int, momentum: float
) -> Array:
    leaf = torch.tensor(a, requires_grad=True)
    optimizer = torch.optim.SGD([leaf], lr, momentum)
    with share_as_tensors(X, y) as data:
        return observe_training([leaf], lambda: function(leaf, optimizer, *data, n_steps))


def build_linear_model(X: Array, y: Array, lr: float, momentum: float) -> tuple[Any, Any]:
    """A layer that starts from zero, with a score for each class if y is integer, and its SGD."""
    output_count = max(MIN_CLASS_COUNT, int(y.max()) + 1) if y.dtype.kind == "i" else 1
    model = nn.Linear(X.shape[1], output_count, dtype=torch.float64)
    for p in model.parameters():
        nn.init.zeros_(p)
    return model, torch.optim.SGD(model.parameters(), lr, momentum)


def train_model(
    function: Answer, X: Array, y: Array, lr: float, n_steps: int, momentum: float
) -> Array:
    model, optimizer = build_linear_model(X, y, lr, momentum)
    with share_as_tensors(X, y) as data:
        return observe_training(
            [*model.parameters()], lambda: function(model, optimizer, *data, n_steps)
        )


def train_two_epochs(
    function: Answer, X: Array, y: Array, lr: float, batch_size: int, momentum: float
) -> Array:
    model, optimizer = build_linear_model(X, y, lr, momentum)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda k: 1 / (k + 1))
    dataset = torch.utils.data.TensorDataset(torch.from_numpy(X), torch.from_numpy(y))
    arguments = model, torch.utils.data.DataLoader(dataset, batch_size), optimizer, scheduler
    return observe_training([*model.parameters()], lambda: [function(*arguments) for _ in range(2)])


def trace_parameters(model: Any, X: Any) -> list[Any]:
    """The parameters in the order in which the forward pass uses them, weights before biases."""
    used: dict[Any, None] = {}

    class Tracer(torch.overrides.TorchFunctionMode):  # type: ignore[name-defined]
        def __torch_function__(
            self, func: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            parameters = [
                p for p in [*args, *(kwargs or {}).values()] if isinstance(p, nn.Parameter)
            ]
            used.update(dict.fromkeys(sorted(parameters, key=lambda p: -p.ndim)))
            return func(*args, **kwargs or {})

    model(X)  # A lazy layer creates its parameters in its first call.
    with Tracer():
        model(X)
    return list(used)


def make_weights(index: int, shape: tuple[int, ...]) -> Array:
    """Small integers, which are exact in float32. A transposed shape gets transposed values."""
    size = max(shape, default=1)
    values = np.random.default_rng(index).integers(-1, 2, (size, size))
    symmetric = values + values.T + np.eye(size)
    return symmetric[: shape[0], : shape[1]] if len(shape) == 2 else np.resize(symmetric[0], shape)


def evaluate_network(function: Answer, n_in: int, n_hidden: int, n_out: int, X: Array) -> Any:
    """The scores for X, with weights that depend only on each parameter's role in the network."""
    if (model := function(n_in, n_hidden, n_out)) is None:
        return None
    if not isinstance(model, nn.Module):
        raise Misuse(f"it returned a {type(model).__name__}", NOT_A_MODULE)
    dtype = next((p.dtype for p in model.parameters()), torch.get_default_dtype())
    inputs = torch.tensor(X, dtype=dtype)
    parameters = trace_parameters(model, inputs)
    if missing := set(parameters) - set(model.parameters()):
        raise Misuse(f"{len(missing)} parameters are not registered", NOT_REGISTERED)
    with torch.no_grad():
        for index, p in enumerate(parameters):
            p.copy_(torch.tensor(make_weights(index, p.shape)))
        return model(inputs).numpy()
