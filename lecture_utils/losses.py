"""The losses of lessons 05 and 08. X includes the column of ones, and y has shape (m,)."""

import numpy as np


def compute_scores(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """X @ a. Its shape must be that of y, or broadcasting would silently give a wrong loss."""
    scores = X @ a
    if scores.shape != np.shape(y):
        raise ValueError(f"y has shape {np.shape(y)}, but X @ a has shape {scores.shape}")
    return scores


def mse(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean squared error of the predictions X @ a."""
    errors = compute_scores(a, X, y) - y
    return float(errors @ errors / len(y))


def mse_gradient(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 2 / len(y) * (X.T @ (compute_scores(a, X, y) - y))


def sigmoid(scores: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-score)), in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -scores))


def logistic_loss(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean log loss for labels 0 and 1, finite at any score."""
    signs = 1 - 2.0 * np.asarray(y)
    return float(np.mean(np.logaddexp(0, signs * compute_scores(a, X, y))))


def logistic_gradient(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean of (probability - label) times the row, kept accurate where that is nearly zero."""
    signs = 1 - 2.0 * np.asarray(y)
    return X.T @ (signs * sigmoid(signs * compute_scores(a, X, y))) / len(y)
