"""`ElasticNetCV` and `LassoCV`."""

from typing import Any

from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from .._problem import PerColumn
from ._base import CrossValidated
from ._paths import enet_path, lasso_path
from ._validation import training_data


class RegressorCV(RegressorMixin, CrossValidated):
    """All of `LassoCV`, which `ElasticNetCV` shares without being one."""

    _losses_attribute = "mse_path_"

    def __init__(
        self,
        *,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int | None = 1000,
        tol: float = 1e-4,
        copy_X: bool = True,
        cv: Any = None,
        verbose: bool | int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        select: str = "min",
        standardize: bool = False,
        penalty_factors: PerColumn | None = None,
        lower: PerColumn | None = None,
        upper: PerColumn | None = None,
    ) -> None:
        self.eps = eps
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.tol = tol
        self.copy_X = copy_X
        self.cv = cv
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.select = select
        self.standardize = standardize
        self.penalty_factors = penalty_factors
        self.lower = lower
        self.upper = upper

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row of X."""
        return self._linear_predictor(X)

    def _training_data(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        if getattr(y, "ndim", 1) == 2 and y.shape[1] > 1:
            raise ValueError(f"For multi-task outputs, use scikit-learn's MultiTask{type(self).__name__}")
        return training_data(self, X, y, multi_output=False, y_numeric=True)


class LassoCV(RegressorCV):
    """A replacement for `sklearn.linear_model.LassoCV`, with its parameters and fitted attributes.

    `precompute`, `max_iter`, `copy_X`, `verbose`, `selection` and `random_state` have no effect. A positive `n_jobs`
    is the number of threads; otherwise there is one for each core.

    Parameters
    ----------
    select : {"min", "1se"}, default "min"
        The alpha with the least mean squared error, or the largest within one standard error of that.
    standardize, penalty_factors, lower, upper
        See `ElasticNet`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> model = LassoCV(select="1se").fit(*load_diabetes(return_X_y=True))
    >>> int((model.coef_ != 0).sum())
    6
    """

    path = staticmethod(lasso_path)


class ElasticNetCV(RegressorCV):
    """A replacement for `sklearn.linear_model.ElasticNetCV`: `LassoCV` with one `l1_ratio`, or a list to choose from.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> float(ElasticNetCV(l1_ratio=[0.1, 1.0]).fit(*load_diabetes(return_X_y=True)).l1_ratio_)
    1.0
    """

    path = staticmethod(enet_path)

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int | None = 1000,
        tol: float = 1e-4,
        copy_X: bool = True,
        cv: Any = None,
        verbose: bool | int = 0,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        select: str = "min",
        standardize: bool = False,
        penalty_factors: PerColumn | None = None,
        lower: PerColumn | None = None,
        upper: PerColumn | None = None,
    ) -> None:
        self.l1_ratio = l1_ratio
        super().__init__(
            eps=eps,
            alphas=alphas,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            tol=tol,
            copy_X=copy_X,
            cv=cv,
            verbose=verbose,
            n_jobs=n_jobs,
            positive=positive,
            random_state=random_state,
            selection=selection,
            select=select,
            standardize=standardize,
            penalty_factors=penalty_factors,
            lower=lower,
            upper=upper,
        )
