"""The held-out loss of each alpha, on the splits of any scikit-learn splitter."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from .._inputs import Data, Vector
from .._path import Path
from .._problem import Problem
from ._solve import on_grid, solve_folds, solve_path

Split: TypeAlias = tuple[NDArray[np.intp], NDArray[np.intp]]


class Search:
    """Splits that hold each row out once are the core's folds, which share their work. Others are fitted in turn."""

    def __init__(self, X: Any, problem: Problem[Data], splits: Iterable[tuple[Any, Any]]) -> None:
        rows, weights = np.arange(X.shape[0]), problem.data.weights
        self._X, self._problem = X, problem
        self._weights = np.ones(len(rows)) if weights is None else weights
        # Indexing turns masks and negative positions into plain ones. A split that tests no weight has no loss.
        self._splits = [(rows[train], rows[test]) for train, test in splits if self._weights[test].any()]
        if not self._splits:
            raise ValueError("cv must give at least one split whose test rows have weight")
        self._folds = _as_folds(self._splits, len(rows))

    def losses(self, l1_ratio: float, alphas: Any, eps: float) -> tuple[Path, Vector]:
        """The path on all rows, and the mean deviance of each of its alphas (rows) on each split (columns)."""
        if self._folds is not None:
            problem = replace(self._problem, data=self._problem.data._replace(folds=self._folds))
            result = on_grid(solve_folds, problem, l1_ratio, alphas, eps)
            return result.path, result.fold_losses.T
        path = on_grid(solve_path, self._problem, l1_ratio, alphas, eps)
        return path, np.column_stack([self._test(path, *split) for split in self._splits])

    def _test(self, whole: Path, train: NDArray[np.intp], test: NDArray[np.intp]) -> Vector:
        data = self._problem.data
        weights = self._weights * np.bincount(train, minlength=len(self._weights))
        problem = replace(self._problem, data=data._replace(weights=weights))
        path = solve_path(problem, l1_ratio=whole.l1_ratio, lambdas=whole.lambdas)
        linear = self._X[test] @ path.coef.T
        linear = (linear.toarray() if hasattr(linear, "toarray") else linear) + path.intercept
        return np.average(_deviance(path.family, data.y[test, None], linear), axis=0, weights=self._weights[test])


def _as_folds(splits: list[Split], rows: int) -> NDArray[np.uint64] | None:
    """Each row's fold, if every row is tested once, by a model that is trained on all the other folds."""
    if len(splits) < 2:
        return None
    for parts in [[test for _, test in splits], *splits]:
        if not (np.bincount(np.concatenate(parts), minlength=rows) == 1).all():
            return None
    folds = np.empty(rows, dtype=np.uint64)
    for fold, (_, test) in enumerate(splits):
        folds[test] = fold
    return folds


def _deviance(family: str, y: Vector, linear: Vector) -> Any:
    if family == "binomial":
        return 2 * (np.logaddexp(0, linear) - y * linear)
    if family == "poisson":
        with np.errstate(over="ignore"):
            return 2 * (xlogy(y, y) - y * linear - y + np.exp(linear))
    return (y - linear) ** 2


def choose(losses: Vector, select: str) -> int:
    """Splits count equally, as in scikit-learn. Alphas fall, so the first that qualifies is the simplest."""
    means, splits = losses.mean(axis=1), losses.shape[1]
    best = int(means.argmin())
    if select == "min":
        return best
    if splits < 2:
        raise ValueError("select='1se' needs at least two splits to estimate a standard error")
    return int((means <= means[best] + losses[best].std(ddof=1) / np.sqrt(splits)).argmax())
