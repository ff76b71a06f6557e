"""Releases and grades the problem sets with nbgrader. It runs in nbgrader's own environment."""
