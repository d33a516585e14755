"""Problems to solve, and the conditions that a solution must meet."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.special import expit

MEANS = {"gaussian": lambda linear: linear, "binomial": expit, "poisson": np.exp}

HOUSES = Path(__file__).parents[2] / "examples" / "houses.csv"

SMALL_X = np.array([[1, 2], [2, 0], [3, 1], [4, 3], [5, 0], [6, 2]], dtype=float)
SMALL_Y = np.array([2, 1, 4, 7, 4, 8], dtype=float)


def simulate(family="gaussian", rows=120, columns=8, seed=0):
    """Columns of unequal means and scales, of which the first three matter."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    linear = X[:, :3] @ [1.0, -0.8, 0.6]
    X = X * rng.uniform(0.5, 2, columns) + rng.normal(size=columns)
    if family == "gaussian":
        return X, linear + rng.normal(size=rows)
    mean = MEANS[family](linear)
    return X, (rng.binomial(1, mean) if family == "binomial" else rng.poisson(mean)).astype(float)


def assert_optimal(
    X, y, coef, intercept, lam, family="gaussian", l1_ratio=1.0, weights=None, offset=0.0, factors=1.0, bounds=None
):
    """A proximal gradient step must leave an optimum of the unstandardised problem where it is."""
    residual = y - MEANS[family](intercept + X @ coef + offset)
    pull = np.average(X * residual[:, None], axis=0, weights=weights)
    moved = coef + pull - lam * factors * (1 - l1_ratio) * coef
    shrunk = np.sign(moved) * np.maximum(np.abs(moved) - lam * factors * l1_ratio, 0)
    np.testing.assert_allclose(np.clip(shrunk, *(bounds or (-np.inf, np.inf))), coef, atol=1e-5)
    np.testing.assert_allclose(np.average(residual, weights=weights), 0, atol=1e-5)


def command(*args):
    """What the `riata` command prints."""
    words = [sys.executable, "-m", "riata", *map(str, args)]
    return subprocess.run(words, capture_output=True, text=True, check=True, timeout=120).stdout
