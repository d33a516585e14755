"""The parameters of the logistic and Poisson estimators."""

from typing import Any

from .._problem import PerColumn
from ._base import AtAlpha, CrossValidated


class Glm(AtAlpha):
    """The default alpha is small because, for columns of unit variance, a logistic model is empty from 0.5 on."""

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        l1_ratio: float = 1.0,
        fit_intercept: bool = True,
        tol: float = 1e-8,
        warm_start: bool = False,
        positive: bool = False,
        standardize: bool = False,
        penalty_factors: PerColumn | None = None,
        lower: PerColumn | None = None,
        upper: PerColumn | None = None,
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.standardize = standardize
        self.penalty_factors = penalty_factors
        self.lower = lower
        self.upper = upper


class GlmCV(CrossValidated):
    """Alpha is chosen by held-out deviance."""

    def __init__(
        self,
        *,
        l1_ratio: Any = 1.0,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        tol: float = 1e-8,
        cv: Any = None,
        n_jobs: int | None = None,
        positive: bool = False,
        select: str = "min",
        standardize: bool = False,
        penalty_factors: PerColumn | None = None,
        lower: PerColumn | None = None,
        upper: PerColumn | None = None,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.eps = eps
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.cv = cv
        self.n_jobs = n_jobs
        self.positive = positive
        self.select = select
        self.standardize = standardize
        self.penalty_factors = penalty_factors
        self.lower = lower
        self.upper = upper
