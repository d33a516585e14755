"""The package's functions."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._choice import chosen_model
from ._cross_validation import CrossValidation
from ._inputs import MatrixLike, Vector, as_floats
from ._model import Model
from ._path import Path
from ._problem import AnyProblem, Keywords, given_options, prepare_arrays, warn_unless
from ._stability import Stability
from ._studio import Studio, render
from ._table_problem import prepare_table
from ._tables import TableLike, is_table


def prepare(X: Any, y: Any, keywords: Keywords, *, needs_rows: bool = False, **own: Any) -> AnyProblem:
    options = given_options(keywords, **own)
    return prepare_table(X, y, options, needs_rows) if is_table(X) else prepare_arrays(X, y, options)


def fit(
    X: MatrixLike | TableLike, y: ArrayLike | None = None, *, lam: float | None = None, **keywords: Unpack[Keywords]
) -> Model:
    """Fit one model: at `lam`, or at the lambda that `select` chooses.

    Parameters
    ----------
    X : array, nested list, SciPy sparse matrix or table, a row for each observation
        It is never changed. Contiguous float64 and float32 arrays are not copied. A table is a pandas, Polars or Arrow
        table, an Arrow stream, a dict of columns, or one or more file paths. It is encoded as the command line does it.
    y : array, or a column's name
        Numbers; counts for "poisson"; any two values for "binomial".
    lam : float, optional
        The strength of the penalty.
    family : {"gaussian", "binomial", "poisson"}, default "gaussian"
    event : optional
        The class whose probability is modelled; by default the later one in sorted order.
    l1_ratio : float or list, default 1
        1 is the lasso and 0 is ridge. Cross-validation chooses from a list.
    standardize, fit_intercept : bool, default True
        Coefficients are in the units of X either way.
    weights, offset, exposure : array, or a column's name, optional
        For each row: how much it counts, a known part of its linear predictor, and for "poisson" its time at risk.
    penalty_factors, lower, upper : float, array, or dict by column name or position, optional
        Multipliers of the penalty, and bounds on the coefficients.
    unpenalized : list of column names or positions, optional
    nonnegative : bool, default False
    relax : bool, default False
        Refit the selected terms without shrinkage.
    convention : {"half-mse", "half-sse", "mse"}, default "half-mse"
        Whether lambda goes with RSS / 2n, RSS / 2 or RSS / n.
    lambdas : array, optional
        In place of the automatic grid. All are solved, and come back in this order.
    n_lambdas, min_ratio, max_terms : optional
        The automatic grid's size (100), its last lambda over its first, and the most terms that it may reach.
    folds : int, array, or a column's name, default 10
        The number of folds, or each row's fold.
    groups : array, or a column's name, optional
        Rows with the same label share a fold or a half-sample.
    seed : int, default 0
    metric : {"deviance", "mae", "auc", "error"}, default "deviance"
        What cross-validation compares; "auc" is one minus the area.
    held_out : bool, default False
        Keep each fold's models, for `CrossValidation.held_out`.
    select : {"1se", "min", "aic", "bic"}, default "1se"
    solver : {"auto", "closed-form", "coordinate", "subgradient"}, default "auto"
    tol : float, default 1e-6
        The largest relative duality gap that counts as converged.
    threads : int, optional
        By default one for each core. Results do not depend on it.
    feature_names : list of str, optional
        For an array.
    drop, features, categorical : list of column names, optional
        For a table: columns that are no predictors, the only predictors, and columns whose values are levels.
    log_target, interactions : bool, default False
        For a table: fit the target's logarithm, and add the product of each pair of terms.
    stream : bool, optional
        Whether to read a table in passes, in bounded memory. By default a long one is.
    memory_limit : int, optional
        The most that a table may take, in MiB. By default, what is free.
    delimiter, decimal, header, skip_rows, sheet, encoding, date_order, missing : optional
        How to read a table, where that cannot be worked out.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 20))
    >>> model = fit(X, 3 * X[:, 0] - 2 * X[:, 5])
    >>> list(model.terms)
    ['x0', 'x5']
    >>> model.lam == model.cv.lambda_1se
    True
    """
    problem = prepare(X, y, keywords, lam=lam)
    if not isinstance(problem.data, _core.Encoded):
        return chosen_model(_core.fit(problem.data, problem.options), problem)
    found = problem.data.fit()
    return chosen_model(found, replace(problem, schema=problem.schema.with_notes(found["notes"])))


def path(X: MatrixLike | TableLike, y: ArrayLike | None = None, **keywords: Unpack[Keywords]) -> Path:
    """Fit a model at each of a series of lambdas. The arguments are those of `fit`.

    Examples
    --------
    >>> X = [[1, 1], [-1, 1], [1, -1], [-1, -1]]
    >>> path(X, [2.5, -3.5, 1.5, -0.5], lambdas=[2, 1, 0.25]).coef.toarray()
    array([[ 0.  ,  0.  ],
           [ 1.  ,  0.  ],
           [ 1.75, -0.25]])
    """
    problem = prepare(X, y, keywords)
    result = Path(_core.path(problem.data, problem.options, None), problem.schema, problem)
    warn_unless(bool(result.converged.all()))
    return result


def cv(X: MatrixLike | TableLike, y: ArrayLike | None = None, **keywords: Unpack[Keywords]) -> CrossValidation:
    """Fit a path, and measure how well each lambda predicts rows that were held out. The arguments are those of `fit`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 20))
    >>> result = cv(X, 3 * X[:, 0] + rng.normal(size=200), folds=5)
    >>> list(result.at("1se").terms)
    ['x0']
    """
    problem = prepare(X, y, keywords)
    result = CrossValidation(_core.cv(problem.data, problem.options), problem)
    warn_unless(result.converged)
    return result


def stability(
    X: MatrixLike | TableLike,
    y: ArrayLike | None = None,
    *,
    pairs: int | None = None,
    cutoff: float | None = None,
    **keywords: Unpack[Keywords],
) -> Stability:
    """Count how often each term is selected on half of the rows.

    Parameters
    ----------
    pairs : int, default 50
        The pairs of complementary half-samples.
    cutoff : float, default 0.75
        The share of half-samples that must select a stable term.
    max_terms : int, optional
        The terms that each half-sample selects; by default as many as keep the expected false selections to one.

    The other arguments are those of `fit`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 20))
    >>> stability(X, 3 * X[:, 0] - 2 * X[:, 5] + rng.normal(size=200)).selected
    array([0, 5])
    """
    problem = prepare(X, y, keywords, needs_rows=True, pairs=pairs, cutoff=cutoff)
    result = Stability(_core.stability(problem.data, problem.options), problem.schema)
    warn_unless(result.converged)
    return result


def studio(
    X: MatrixLike | TableLike,
    y: ArrayLike | None = None,
    *,
    lam: float | None = None,
    pairs: int | None = None,
    cutoff: float | None = None,
    **keywords: Unpack[Keywords],
) -> Studio:
    """Make an interactive page of the path and the selection, which opens at the model that `fit` gives.

    It shows in a notebook, and `save` writes it as one file. The arguments are those of `fit` and `stability`.
    """
    problem = prepare(X, y, keywords, needs_rows=True, lam=lam, pairs=pairs, cutoff=cutoff)
    return render(problem, X, y, keywords)


@overload
def soft_threshold(z: float, t: float) -> float: ...
@overload
def soft_threshold(z: ArrayLike, t: ArrayLike) -> Vector: ...
def soft_threshold(z: ArrayLike, t: ArrayLike) -> Any:
    """Zero where `abs(z) <= t`, and otherwise `z` moved toward zero by `t`. Arrays broadcast.

    Examples
    --------
    >>> soft_threshold(2, 0.5)
    1.5
    >>> soft_threshold([-2, 0.3, 1], 0.5)
    array([-1.5,  0. ,  0.5])
    """
    values, thresholds = np.broadcast_arrays(as_floats("z", z), as_floats("t", t))
    if not (thresholds >= 0).all():
        raise ValueError("t must be 0 or more")
    result = _core.soft_threshold(values.flatten(), thresholds.flatten()).reshape(values.shape)
    return result if result.ndim else float(result)
