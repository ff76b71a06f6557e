"""Why a descent fails. A fault is named only when an experiment on the user's own f shows it."""

from typing import Any

import numpy as np

from ..core.arguments import Function, Step, require_settings
from ..core.objective import FormError
from .cures import diagnose_run
from .function_faults import diagnose_constant, diagnose_start
from .gradient_check import check_gradient
from .gradient_faults import diagnose_gradient
from .problem import Problem
from .result import Diagnosis

__all__ = ["Diagnosis", "check_gradient", "diagnose"]


@np.errstate(all="ignore")
def diagnose(
    f: Function, x0: Any, grad: Function | None = None, step: Step = None, args: Any = ()
) -> Diagnosis:
    """Run `gradient_descent(f, x0, grad, step)` and report its fault, if it has one."""
    require_settings(step, tol=0, max_steps=0)
    args = args if isinstance(args, tuple) else (args,)
    try:
        if diagnosis := diagnose_start(f, x0, grad, step, args):
            return diagnosis
    except FormError as error:
        return Diagnosis(error.reason, str(error))
    problem = Problem(f, x0, grad, step, args)
    return diagnose_constant(problem) or diagnose_gradient(problem) or diagnose_run(problem)
