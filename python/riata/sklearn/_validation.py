"""scikit-learn's checks of the data, with a short cut for arrays that they would pass unchanged."""

import warnings
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import validate_data

from .._inputs import Vector, as_floats, is_sparse

# The core finds NaN and infinity in X during its first pass, which saves a pass here.
CHECKS: dict[str, Any] = {
    "accept_sparse": ["csc", "csr"],
    "dtype": [np.float64, np.float32],
    "ensure_all_finite": False,
}


def training_data(estimator: Any, X: Any, y: Any, *, multi_output: bool, y_numeric: bool) -> tuple[Any, NDArray[Any]]:
    """Also sets `n_features_in_` and `feature_names_in_`."""
    plain = (type(X) is np.ndarray or (is_sparse(X) and X.format in CHECKS["accept_sparse"])) and type(y) is np.ndarray
    if plain and X.dtype.char in "df" and X.ndim == 2 and 0 not in X.shape and y.shape == X.shape[:1] and _finite(y):
        estimator.n_features_in_ = X.shape[1]
        vars(estimator).pop("feature_names_in_", None)
        return X, y
    X, y = validate_data(estimator, X, y, multi_output=multi_output, y_numeric=y_numeric, **CHECKS)
    return X, check_array(y, dtype=CHECKS["dtype"], ensure_2d=False, input_name="y") if y_numeric else y


def _finite(y: NDArray[Any]) -> bool:
    return y.dtype.char in "df" and bool(np.isfinite(y).all())


def blame_values(X: Any, estimator_name: str | None) -> None:
    """After the core has refused the data: if NaN or infinity is why, say so in scikit-learn's words."""
    assert_all_finite(X, input_name="X", estimator_name=estimator_name)


def sample_weights(sample_weight: Any, rows: int) -> Vector | None:
    if sample_weight is None or isinstance(sample_weight, Number):
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight.shape == {weights.shape}, expected {(rows,)}!")
    if weights.min() < 0:
        raise ValueError(f"Negative values in data passed to `sample_weight`, first in row {(weights < 0).argmax()}")
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return as_floats("sample_weight", weights)


def check_gram(gram: Any, X: Any, weights: Vector | None, fit_intercept: bool) -> None:
    """A Gram matrix is never used, but one that is not that of X is a mistake which scikit-learn reports."""
    if not hasattr(gram, "shape") or not gram.shape or is_sparse(X):
        return
    if fit_intercept and not np.allclose(np.average(X, axis=0, weights=weights), 0):
        message = "Gram matrix was provided but X was centered to fit intercept: recomputing Gram matrix."
        warnings.warn(message, UserWarning, stacklevel=3)
        return
    rows, columns = X.shape
    first, second = columns // 2, min(columns // 2 + 1, columns - 1)
    entry = rows * np.average(X[:, first] * X[:, second], weights=weights)
    if gram.shape != (columns, columns) or not np.isclose(np.asarray(gram)[first, second], entry, 1e-4, 1e-5):
        raise ValueError(
            "Gram matrix passed in via 'precompute' parameter did not pass validation: it must have the shape "
            f"{(columns, columns)}, and {entry} as its element ({first},{second})."
        )
