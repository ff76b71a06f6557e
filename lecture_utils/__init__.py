"""The mathematics, explorers and exercises behind the gradient descent notebooks."""

from importlib import import_module
from typing import Any

from . import autodiff, landscapes, lessons  # noqa: F401  (the lessons register their exercises)
from .datasets import cities, digits, health_visits, nonconvex, penguins
from .descent import gradient_descent
from .diagnostics import check_gradient, diagnose
from .exercises import check, hint, progress, solution
from .fitting.linear import fit_linear
from .fitting.logistic import fit_logistic
from .fitting.sharded import ShardedMSE, local_cluster
from .line_search import exact_line_search
from .rules import adagrad, adam, adamw, momentum, nesterov, proximal, rmsprop

# These need matplotlib or pandas, which are slow to import, so they load at first use.
LAZY_EXPORTS = {
    "chart": ".drawing.charts",
    "explore": ".lessons.explore",
    "projector": ".drawing.style",
    "read_table": ".tables.reader",
}

__all__ = [
    "ShardedMSE",
    "adagrad",
    "adam",
    "adamw",
    "autodiff",
    "check",
    "check_gradient",
    "cities",
    "diagnose",
    "digits",
    "exact_line_search",
    "fit_linear",
    "fit_logistic",
    "gradient_descent",
    "health_visits",
    "hint",
    "landscapes",
    "local_cluster",
    "momentum",
    "nesterov",
    "nonconvex",
    "penguins",
    "progress",
    "proximal",
    "rmsprop",
    "solution",
    *LAZY_EXPORTS,
]


def __getattr__(name: str) -> Any:
    if name not in LAZY_EXPORTS:
        raise AttributeError(f"module 'lecture_utils' has no attribute {name!r}")
    module = import_module(LAZY_EXPORTS[name], __name__)
    return getattr(module, name, module)


def __dir__() -> list[str]:
    return sorted(__all__)
