"""`PoissonLasso` and `PoissonLassoCV`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import d2_tweedie_score

from ._base import Linear
from ._glm import Glm, GlmCV


class Poisson(RegressorMixin, Linear):
    """The predictions and the score of a model of counts."""

    _family = "poisson"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def predict(self, X: Any) -> NDArray[Any]:
        """The expected count of each row."""
        return np.asarray(np.exp(self._linear_predictor(X)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the deviance that is explained, as scikit-learn's `PoissonRegressor` scores."""
        return float(d2_tweedie_score(y, self.predict(X), sample_weight=sample_weight, power=1))


class PoissonLasso(Poisson, Glm):
    """Poisson regression with a log link and the lasso's or the elastic net's penalty.

    It minimises half the mean deviance plus `alpha` times the penalty. The parameters and attributes are those of
    `ElasticNet`. For counts over unequal exposures, fit `counts / exposure` with `sample_weight=exposure`.

    Examples
    --------
    >>> PoissonLasso(alpha=0).fit([[0], [1], [2]], [1, 2, 4]).predict([[3]]).round(3)
    array([8.])
    """


class PoissonLassoCV(Poisson, GlmCV):
    """`PoissonLasso` with alpha chosen by held-out deviance, by default on five folds.

    The parameters and attributes are those of `ElasticNetCV`, with `deviance_path_` in place of `mse_path_`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 5))
    >>> PoissonLassoCV(select="1se").fit(X, rng.poisson(np.exp(X[:, 2]))).coef_.nonzero()
    (array([2]),)
    """
