"""Argument validation, numerics, run results and cards. It imports no other subpackage."""
