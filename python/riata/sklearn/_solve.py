"""Paths in scikit-learn's terms: its parameters, its grid of alphas, its duality gap and its warning."""

import warnings
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from .. import _core
from .._cross_validation import CrossValidation
from .._inputs import Data, Vector, as_matrix, as_vector
from .._path import Path
from .._problem import Problem, resolve_columns
from .._schema import Schema
from ._parameters import is_integer

Solved = TypeVar("Solved", Path, CrossValidation)

# scikit-learn allows a `tol` of 0. A smaller gap than this is rounding error, so it is neither sought nor warned of.
SMALLEST_TOL = 1e-13
# scikit-learn's alpha for a target that no column is related to.
SMALLEST_ALPHA = float(np.finfo(np.float64).resolution)


class Start(NamedTuple):
    """Coefficients to start from."""

    family: str
    coef: Vector
    intercept: float = 0.0
    lam: float = 0.0
    needs_offset: bool = False


def make_problem(family: str, X: Any, y: Any, weights: Vector | None, parameters: Mapping[str, Any]) -> Problem[Data]:
    """`parameters` are an estimator's attributes, or the like."""
    get = parameters.get
    names = list(parameters["feature_names_in_"]) if "feature_names_in_" in parameters else None
    options = {
        "family": family,
        "fit_intercept": parameters["fit_intercept"],
        "standardize": get("standardize", False),
        # scikit-learn measures the gap against twice the empty model's objective, and the core against the model's own.
        "tol": max(parameters["tol"], SMALLEST_TOL),
        "threads": get("n_jobs") if (get("n_jobs") or 0) > 0 else None,
        "penalty_factors": get("penalty_factors"),
        "lower": get("lower"),
        "upper": get("upper"),
        "nonnegative": parameters["positive"],
    }
    schema = Schema(X.shape[1], names)
    resolve_columns(options, schema)
    return Problem(Data(as_matrix(X), as_vector("y", y), weights, names=names), options, schema)


def solve_path(problem: Problem[Data], start: Start | None = None, **options: Any) -> Path:
    path = Path(_core.path(problem.data, problem.options | options, start), problem.schema, None)
    warn_unless(bool(path.converged.all()))
    return path


def solve_folds(problem: Problem[Data], **options: Any) -> CrossValidation:
    result = CrossValidation(_core.cv(problem.data, problem.options | options), problem)
    warn_unless(result.converged)
    return result


def warn_unless(converged: bool) -> None:
    if not converged:
        message = "Objective did not converge: the duality gap is above tol. Use a larger tol or alpha."
        warnings.warn(message, ConvergenceWarning, stacklevel=4)


def on_grid(solve: Callable[..., Solved], problem: Problem[Data], l1_ratio: float, alphas: Any, eps: float) -> Solved:
    """Solves the given alphas from the largest down or, given a count, scikit-learn's grid of that many."""
    if not is_integer(alphas):
        for at, alpha in enumerate(alphas):
            check_scalar(alpha, f"alphas[{at}]", Real, min_val=0.0)
        return solve(problem, l1_ratio=l1_ratio, lambdas=np.sort(as_vector("alphas", alphas))[::-1])
    if l1_ratio == 0:
        raise ValueError(
            "Automatic alpha grid generation is not supported for l1_ratio=0. Please supply a grid by providing your "
            "estimator with the appropriate `alphas=` argument."
        )
    # The core's own grid is the same but for edge cases, and needs no extra pass over X to find its first alpha.
    grid = {"n_lambdas": alphas, "min_ratio": eps} if eps < 1 else {"n_lambdas": 1}
    solved = solve(problem, l1_ratio=l1_ratio, **grid)
    largest = (solved if isinstance(solved, Path) else solved.path).lambda_max
    if largest <= SMALLEST_ALPHA:
        return on_grid(solve, problem, l1_ratio, np.full(alphas, SMALLEST_ALPHA), eps)
    if len(solved.lambdas) < alphas:
        return on_grid(solve, problem, l1_ratio, np.geomspace(largest, largest * eps, alphas), eps)
    return solved


def absolute_gaps(problem: Problem[Data], path: Path) -> Vector:
    """Each model's duality gap in the units of the objective, as scikit-learn gives it."""
    if not path.gap.any():  # Small problems are mostly solved exactly, and in less time than the rest of this takes.
        return path.gap
    (values, columns, starts), options = path._terms, problem.options
    ridge = 0.5 * (1 - path.l1_ratio)
    if options["standardize"]:
        values = values * path.scales[columns]
        if path.family == "gaussian":
            y, weights = problem.data.y, problem.data.weights
            centre = np.average(y, weights=weights) if options["fit_intercept"] else 0.0
            ridge /= np.sqrt(np.average((y - centre) ** 2, weights=weights)) or 1.0
    penalties = path.l1_ratio * np.abs(values) + ridge * values**2
    if options["penalty_factors"] is not None:
        penalties *= np.broadcast_to(options["penalty_factors"], len(path.scales))[columns]
    running = np.concatenate(([0.0], penalties.cumsum()))
    objectives: Vector = 0.5 * path.deviance + path.lambdas * (running[starts[1:]] - running[starts[:-1]])
    return path.gap * objectives
