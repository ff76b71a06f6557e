"""`fit_linear` and `fit_logistic`: the lessons' methods, on standardised columns.

Start at `linear` or `logistic`, which each define a loss. `methods` minimises it, and `result`
maps the solution back to the data's units.
"""
