"""The registry of the experiments that verify the predictions, and their shared functions."""

import ast
from collections import Counter
from functools import cache
from types import SimpleNamespace

import numpy as np
from scipy import optimize

from lecture_utils import gradient_descent, penguins
from tests.helpers.lessons import get_code_cells

EXPERIMENTS = {}


find_root = optimize.brentq


norm = np.linalg.norm


def register_experiment(function):
    EXPERIMENTS[function.__name__] = function
    return function


def load_functions(number, **variables):
    """Define a lesson's functions without running its cells. `variables` are their globals."""
    scope = {"np": np, "gradient_descent": gradient_descent, **variables}
    for cell in get_code_cells(number):
        for node in ast.parse(cell.source).body:
            if isinstance(node, ast.FunctionDef) and not node.decorator_list:
                exec(ast.unparse(node), scope)
    return SimpleNamespace(**scope)


def find_cell_source(number, text):
    return next(cell.source for cell in get_code_cells(number) if text in cell.source)


def select_nearest(value, **options):
    """Return the key of the option that is nearest to `value` on a logarithmic scale."""
    return min(options, key=lambda letter: abs(np.log(value / options[letter])))


def differentiate(f, x):
    """Return f′(x) by the complex-step method, which has no cancellation error."""
    return f(x + 1e-20j).imag / 1e-20


def descend(*arguments):
    return load_functions(4).descend(*arguments)


def count_steps_to_origin(path, distance=1e-3):
    return np.flatnonzero(norm(path, axis=1) < distance)[0]


def add_intercept(x):
    return np.column_stack([np.ones(len(x)), x])


@cache
def load_flippers():
    table = penguins().dropna(subset=["flipper_length_mm", "body_mass_g"])
    return table["flipper_length_mm"].to_numpy(), table["body_mass_g"].to_numpy() / 1000


def make_noisy_line(m):
    rng = np.random.default_rng(0)
    X = add_intercept(rng.normal(1, 1, m))
    y = X @ [4, 3] + rng.normal(size=m)
    return X, y, rng, load_functions(6, X=X, y=y)


def count_operations(function, X):
    """Count the ufunc calls, and the multiplications by entries of X, in `function(X)`."""
    counts = Counter()

    class Entry(float):
        def __mul__(self, other):
            counts["products"] += 1
            return float(self) * float(other)

        __rmul__ = __mul__

    class Table(np.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs):
            counts["calls"] += 1
            return getattr(ufunc, method)(*map(np.asarray, inputs))

    function(np.frompyfunc(Entry, 1, 1)(X).view(Table))
    return counts
