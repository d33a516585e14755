"""What the estimators share: fitting at one alpha, choosing alpha, and the linear predictor."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted, validate_data

from .._inputs import Data, as_vector
from .._path import Path
from .._problem import Problem
from ._parameters import SEARCH_RULES, check_parameters, is_integer
from ._search import Search, choose
from ._solve import Start, absolute_gaps, make_problem, solve_path
from ._validation import CHECKS, blame_values, check_gram, sample_weights, training_data


class Linear(BaseEstimator):
    """A penalised linear model of one of the core's families."""

    _family: ClassVar[str] = "gaussian"

    coef_: NDArray[Any]
    # Each is one value, or one for each target.
    intercept_: Any
    dual_gap_: Any
    n_iter_: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _training_data(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        """Checked, with y as the core takes it."""
        return training_data(self, X, y, multi_output=False, y_numeric=True)

    def _keep(self, dtype: np.dtype[Any], solutions: list[tuple[Problem[Data], Path, int]]) -> None:
        """Sets the fitted attributes from a model on a path, for each target."""
        models = [path[at] for _, path, at in solutions]
        coef = np.array([model.coef for model in models], dtype)
        intercept = np.array([model.intercept for model in models], dtype)
        gap = np.array([absolute_gaps(problem, path)[at] for problem, path, at in solutions], dtype)
        # A classifier keeps the axis of targets, though it has just one.
        pick = 0 if len(models) == 1 and self._family != "binomial" else slice(None)
        self.coef_, self.intercept_ = coef[pick], intercept[pick]
        self.dual_gap_, self.n_iter_ = (gap[0], 1) if len(models) == 1 else (gap, [1] * len(models))
        if not self.fit_intercept and self._family != "binomial":
            self.intercept_ = 0.0

    def _linear_predictor(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, reset=False, **CHECKS | {"ensure_all_finite": True})
        return np.asarray(X @ np.transpose(self.coef_) + self.intercept_)


class AtAlpha(Linear):
    """An estimator that is given its alpha."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. X is dense or sparse, and is never changed."""
        check_parameters(type(self).__name__, vars(self))
        X, y = self._training_data(X, y)
        weights = sample_weights(sample_weight, len(y))
        check_gram(getattr(self, "precompute", None), X, weights, self.fit_intercept)
        targets = [y] if y.ndim == 1 else y.T
        solutions = []
        try:
            for target, start in zip(targets, self._starts(len(targets)), strict=True):
                problem = make_problem(self._family, X, target, weights, vars(self))
                solutions.append((problem, solve_path(problem, start, lam=self.alpha, l1_ratio=self.l1_ratio), 0))
        except ValueError:
            blame_values(X, type(self).__name__)
            raise
        self._keep(X.dtype, solutions)
        if y.ndim == 2 and self.fit_intercept:
            self.intercept_ = np.atleast_1d(self.intercept_)
        return self

    def _starts(self, targets: int) -> list[Start | None]:
        if not self.warm_start or np.size(getattr(self, "coef_", ())) != targets * self.n_features_in_:
            return [None] * targets
        rows, intercepts = np.reshape(self.coef_, (targets, -1)), np.resize(getattr(self, "intercept_", 0.0), targets)
        return [Start(self._family, as_vector("coef_", rows[at]), intercepts[at]) for at in range(targets)]


class CrossValidated(Linear):
    """An estimator that chooses its alpha, and perhaps its l1_ratio."""

    _losses_attribute: ClassVar[str] = "deviance_path_"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        """Choose alpha and fit the model. With metadata routing enabled, `params` such as `groups` go to `cv`."""
        check_parameters(type(self).__name__, vars(self), SEARCH_RULES)
        for_splitter = self._route(sample_weight, params)
        X, y = self._training_data(X, y)
        problem = make_problem(self._family, X, y, sample_weights(sample_weight, len(y)), vars(self))
        splitter = check_cv(self.cv, y, classifier=is_classifier(self))
        # A splitter copies a sparse X into rows, so the default ones, which only count rows, are not shown it.
        search = Search(X, problem, splitter.split(X if splitter is self.cv else y, y, **for_splitter))
        mixes = as_vector("l1_ratio", np.atleast_1d(getattr(self, "l1_ratio", 1.0))).tolist()
        try:
            paths, losses = zip(*(search.losses(mix, self.alphas, self.eps) for mix in mixes), strict=True)
        except ValueError:
            blame_values(X, type(self).__name__)
            raise
        best = int(np.argmin([each.mean(axis=1).min() for each in losses]))
        at = choose(losses[best], self.select)
        self._keep(X.dtype, [(problem, paths[best], at)])
        self.alpha_ = paths[best].lambdas[at]
        several_grids = len(mixes) > 1 and is_integer(self.alphas)
        self.alphas_ = np.array([path.lambdas for path in paths]) if several_grids else paths[0].lambdas
        setattr(self, self._losses_attribute, np.squeeze(losses).astype(np.result_type(X.dtype, y.dtype)))
        if hasattr(self, "l1_ratio"):
            self.l1_ratio_ = np.float64(mixes[best])
        return self

    def get_metadata_routing(self) -> Any:
        """`fit` takes `sample_weight` itself, and passes on what the splitter requests."""
        to_split = MethodMapping().add(caller="fit", callee="split")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(splitter=check_cv(self.cv), method_mapping=to_split)

    def _route(self, sample_weight: Any, params: dict[str, Any]) -> Any:
        if get_config()["enable_metadata_routing"]:
            return process_routing(self, "fit", sample_weight=sample_weight, **params).splitter.split
        if params:
            raise ValueError(
                f"Passing {sorted(params)} to {type(self).__name__}.fit is only supported if "
                "enable_metadata_routing=True, which you can set using `sklearn.set_config`."
            )
        return {}
