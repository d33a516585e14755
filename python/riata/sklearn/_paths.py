"""`lasso_path` and `enet_path`."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._inputs import as_vector, is_sparse
from ._parameters import check_parameters
from ._solve import Start, absolute_gaps, make_problem, on_grid, solve_path
from ._validation import CHECKS, blame_values, check_gram, sample_weights

_PARAMS = {
    *("tol", "sample_weight", "X_offset", "X_scale", "max_iter", "random_state", "selection", "do_screening"),
    *("standardize", "penalty_factors", "lower", "upper"),
}


def enet_path(
    X: Any,
    y: Any,
    *,
    l1_ratio: float = 0.5,
    eps: float = 1e-3,
    n_alphas: int | str = "deprecated",
    alphas: Any = "warn",
    precompute: Any = "auto",
    Xy: Any = None,
    copy_X: bool = True,
    coef_init: Any = None,
    verbose: bool | int = False,
    return_n_iter: bool = False,
    positive: bool = False,
    check_input: bool = True,
    **params: Any,
) -> tuple[Any, ...]:
    """The elastic net's path without an intercept, as `sklearn.linear_model.enet_path` gives it, for one target.

    `params` may hold `tol` and `sample_weight`, and the extra parameters of `ElasticNet`. `precompute`, `Xy`, `copy_X`,
    `verbose`, `check_input`, `max_iter`, `selection` and `random_state` have no effect.

    Returns
    -------
    alphas : array of shape (n_alphas,), falling
    coefs : array of shape (n_features, n_alphas)
    dual_gaps : array of shape (n_alphas,)
    n_iters : list of ones, with `return_n_iter`

    Examples
    --------
    >>> enet_path([[1], [-1]], [3, -3], alphas=[1, 2])[1]
    array([[1.        , 1.66666667]])
    """
    if params.keys() - _PARAMS:
        raise ValueError("Unexpected parameters in params", sorted(params.keys() - _PARAMS))
    parameters = {"l1_ratio": l1_ratio, "eps": eps, "alphas": _alphas(alphas, n_alphas), "precompute": precompute}
    parameters |= {"copy_X": copy_X, "verbose": verbose, "return_n_iter": return_n_iter, "positive": positive}
    # `X_offset` is how scikit-learn is told to centre sparse columns without making them dense.
    parameters |= {"tol": 1e-4, "fit_intercept": is_sparse(X) and params.get("X_offset") is not None, **params}
    check_parameters("enet_path", parameters)
    X, y = check_array(X, **CHECKS), check_array(y, ensure_2d=False, input_name="y")
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError("y has several columns, which asks for the multi-task penalty: use scikit-learn's function")
    weights = sample_weights(params.get("sample_weight"), X.shape[0])
    check_gram(precompute, X, weights, fit_intercept=False)
    start = None if coef_init is None else Start("gaussian", as_vector("coef_init", np.ravel(coef_init)))
    if start is not None and len(start.coef) != X.shape[1]:
        raise ValueError(f"coef_init has {len(start.coef)} values for {X.shape[1]} columns")
    problem = make_problem("gaussian", X, y, weights, parameters)
    try:
        path = on_grid(partial(solve_path, start=start), problem, l1_ratio, parameters["alphas"], eps)
    except ValueError:
        blame_values(X, None)
        raise
    coefs = path.coef.astype(X.dtype).toarray().T
    result = (path.lambdas, coefs if y.ndim == 1 else coefs[np.newaxis], absolute_gaps(problem, path))
    return (*result, [1] * len(path)) if return_n_iter else result


def lasso_path(
    X: Any,
    y: Any,
    *,
    eps: float = 1e-3,
    n_alphas: int | str = "deprecated",
    alphas: Any = "warn",
    precompute: Any = "auto",
    Xy: Any = None,
    copy_X: bool = True,
    coef_init: Any = None,
    verbose: bool | int = False,
    return_n_iter: bool = False,
    positive: bool = False,
    **params: Any,
) -> tuple[Any, ...]:
    """The lasso's path without an intercept: `enet_path` with an `l1_ratio` of 1, and otherwise the same parameters.

    Examples
    --------
    >>> lasso_path([[1], [-1]], [3, -3], alphas=[1, 2])[1]
    array([[1., 2.]])
    """
    return enet_path(
        X,
        y,
        l1_ratio=1.0,
        eps=eps,
        n_alphas=n_alphas,
        alphas=alphas,
        precompute=precompute,
        Xy=Xy,
        copy_X=copy_X,
        coef_init=coef_init,
        verbose=verbose,
        return_n_iter=return_n_iter,
        positive=positive,
        **params,
    )


def _alphas(alphas: Any, n_alphas: int | str) -> Any:
    """scikit-learn is folding `n_alphas` into `alphas`."""
    if n_alphas != "deprecated":
        message = "'n_alphas' was deprecated in 1.9 and will be removed in 1.11 of scikit-learn: give 'alphas' a count."
        warnings.warn(message, FutureWarning, stacklevel=3)
    if alphas is None:
        message = "'alphas=None' is deprecated and will be removed in 1.11 of scikit-learn: use 'alphas=100'."
        warnings.warn(message, FutureWarning, stacklevel=3)
    elif not (isinstance(alphas, str) and alphas == "warn"):
        return alphas
    return 100 if n_alphas == "deprecated" else n_alphas
