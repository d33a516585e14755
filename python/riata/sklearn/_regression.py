"""`ElasticNet` and `Lasso`."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.metadata_routing import UNUSED

from .._problem import PerColumn
from ._base import AtAlpha
from ._paths import enet_path
from ._validation import training_data


class ElasticNet(MultiOutputMixin, RegressorMixin, AtAlpha):
    """A replacement for `sklearn.linear_model.ElasticNet`, with its parameters and fitted attributes.

    `precompute`, `max_iter`, `copy_X`, `selection` and `random_state` steer scikit-learn's solver and have no effect
    here. `n_iter_` is always 1.

    Parameters
    ----------
    standardize : bool, default False
        Penalise columns as if they had unit variance, as `riata.fit` does. `coef_` stays in the units of X.
    penalty_factors : float, array, or dict by column name or position, optional
        A multiplier of the penalty for each column; 0 leaves it unpenalised.
    lower, upper : float, array, or dict by column name or position, optional
        Bounds on the coefficients.

    Examples
    --------
    >>> ElasticNet(alpha=1.0).fit([[1], [-1]], [3, -3]).coef_
    array([1.66666667])
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"check_input": UNUSED}

    path = staticmethod(enet_path)

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int | None = 1000,
        copy_X: bool = True,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factors: PerColumn | None = None,
        lower: PerColumn | None = None,
        upper: PerColumn | None = None,
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.standardize = standardize
        self.penalty_factors = penalty_factors
        self.lower = lower
        self.upper = upper

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Fit a model for each column of y. X is never changed, and is checked whatever `check_input` says."""
        super().fit(X, y, sample_weight)
        if self.alpha == 0:
            message = "With alpha=0, this algorithm is least squares: the LinearRegression estimator is made for that."
            warnings.warn(message, UserWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row of X."""
        return self._linear_predictor(X)

    @property
    def sparse_coef_(self) -> Any:
        """`coef_` as compressed sparse rows."""
        container = sparse.csr_array if get_config().get("sparse_interface") == "sparray" else sparse.csr_matrix
        return container(np.atleast_2d(self.coef_))

    def _training_data(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        return training_data(self, X, y, multi_output=True, y_numeric=True)


class Lasso(ElasticNet):
    """A replacement for `sklearn.linear_model.Lasso`: `ElasticNet` with an `l1_ratio` of 1.

    Examples
    --------
    >>> Lasso(alpha=1.0, penalty_factors=[1, 0]).fit([[1, 1], [-1, 1], [1, -1], [-1, -1]], [2.5, -3.5, 1.5, -0.5]).coef_
    array([ 1. , -0.5])
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int | None = 1000,
        copy_X: bool = True,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factors: PerColumn | None = None,
        lower: PerColumn | None = None,
        upper: PerColumn | None = None,
    ) -> None:
        super().__init__(
            l1_ratio=1.0,
            alpha=alpha,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            copy_X=copy_X,
            tol=tol,
            warm_start=warm_start,
            positive=positive,
            random_state=random_state,
            selection=selection,
            standardize=standardize,
            penalty_factors=penalty_factors,
            lower=lower,
            upper=upper,
        )
