"""`LogisticLasso` and `LogisticLassoCV`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from .._classes import encode_classes
from ._base import Linear
from ._glm import Glm, GlmCV
from ._validation import training_data


class Logistic(ClassifierMixin, Linear):
    """The targets and predictions of a classifier of two classes."""

    _family = "binomial"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def decision_function(self, X: Any) -> NDArray[Any]:
        """The log odds of `classes_[1]`."""
        return self._linear_predictor(X)[:, 0]

    def predict(self, X: Any) -> NDArray[Any]:
        """The more probable class."""
        is_event = self.decision_function(X) > 0
        return self.classes_[is_event.astype(np.intp)]

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """The probability of each of `classes_`."""
        return np.asarray(expit(self._log_odds(X)))

    def predict_log_proba(self, X: Any) -> NDArray[Any]:
        """The logarithm of `predict_proba`."""
        return np.asarray(log_expit(self._log_odds(X)))

    def _log_odds(self, X: Any) -> NDArray[Any]:
        linear = self.decision_function(X)
        return np.column_stack([-linear, linear])

    def _training_data(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        X, y = training_data(self, X, y, multi_output=False, y_numeric=False)
        check_classification_targets(y)
        try:
            events, self.classes_ = encode_classes(y, None)
        except ValueError as error:
            raise ValueError(f"Only binary classification is supported. {error}") from None
        return X, events


class LogisticLasso(Logistic, Glm):
    """Logistic regression of two classes with the lasso's or the elastic net's penalty.

    It minimises the mean log loss plus `alpha` times the penalty, so `alpha` is `1 / (C * n_samples)` in the terms of
    scikit-learn's `LogisticRegression`. The parameters mean what they do in `ElasticNet`.

    Attributes
    ----------
    classes_ : array of shape (2,)
    coef_ : array of shape (1, n_features)
    intercept_ : array of shape (1,)
    dual_gap_ : float

    Examples
    --------
    >>> LogisticLasso().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"]).predict([[0.5], [2.5]]).tolist()
    ['no', 'yes']
    """


class LogisticLassoCV(Logistic, GlmCV):
    """`LogisticLasso` with alpha chosen by held-out deviance, by default on five stratified folds.

    The parameters and attributes are those of `ElasticNetCV`, with `deviance_path_` in place of `mse_path_`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> LogisticLassoCV(standardize=True, alphas=20).fit(X, y).score(X, y) > 0.97
    True
    """
