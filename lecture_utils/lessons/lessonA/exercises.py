"""Exercises of the primer, a module for each subject. Importing them registers them."""

from . import arrays, complex_roots, eigenvalues, matrices, probability  # noqa: F401
