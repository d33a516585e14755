"""A path with its held-out losses."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import Vector
from ._model import Kind, Model
from ._path import Path
from ._problem import AnyProblem, require
from ._report import Report, Reported, convergence, method, show, spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Lambda: TypeAlias = float | Literal["min", "1se"]


class CrossValidation(Reported):
    """A path, with how well each of its lambdas predicts rows that were held out.

    Attributes
    ----------
    path : Path
        The models on all rows.
    metric : str
    mean_loss, std_error : array, a value for each lambda
        The weighted mean held-out loss, and its standard error over the folds.
    fold_losses : array, a row for each fold
    null_loss : float
        The held-out loss of the intercept alone.
    index_min, index_1se : int
        The positions of `lambda_min` and `lambda_1se`.
    l1_ratio : float
        The best of those that were tried, which everything else here describes.
    l1_ratio_losses : dict
        The least loss of each `l1_ratio`.
    folds : array
        The fold of each row, counted from 0.
    converged : bool
        Whether every fit has converged, on all rows and in every fold.
    """

    def __init__(self, found: dict[str, Any], problem: AnyProblem) -> None:
        self.path = Path(found["path"], problem.schema, problem)
        self.metric: str = found["metric"]
        self.mean_loss: Vector = found["mean_loss"]
        self.std_error: Vector = found["std_error"]
        self.fold_losses: Vector = found["fold_losses"]
        self.null_loss: float = found["null_loss"]
        self.index_min: int = found["index_min"]
        self.index_1se: int = found["index_1se"]
        self.l1_ratio = self.path.l1_ratio
        self.l1_ratio_losses: dict[float, float] = dict(found["l1_ratio_losses"])
        self.folds: NDArray[np.uint32] = found["folds"]
        self.converged: bool = found["folds_converged"] and bool(self.path.converged.all())
        self._fold_paths = [Path(found["path"] | fold, problem.schema, None) for fold in found["fold_models"]]

    @property
    def lambdas(self) -> Vector:
        """The lambdas of the path."""
        return self.path.lambdas

    @property
    def lambda_min(self) -> float:
        """The lambda with the least held-out loss."""
        return self.lambdas.item(self.index_min)

    @property
    def lambda_1se(self) -> float:
        """The largest lambda whose held-out loss is within one standard error of the least."""
        return self.lambdas.item(self.index_1se)

    def __getitem__(self, index: int) -> Model:
        return replace(self.path[index], cv=self)

    def at(self, lam: Lambda) -> Model:
        """The model at "min", "1se" or any lambda; see `Path.at`."""
        return replace(self.path.at(self._value(lam)), cv=self)

    def held_out(self, lam: Lambda = "1se", *, kind: Kind = "mean") -> NDArray[Any]:
        """Predict each row by the model that was fitted without its fold. It needs `held_out=True`.

        Examples
        --------
        >>> import riata
        >>> result = riata.cv([[0], [1], [2], [3]], [0, 1, 2, 5], lambdas=[0], folds=4, held_out=True)
        >>> result.held_out().round(2)
        array([-1.33,  1.29,  3.14,  3.  ])
        """
        problem, models = self._fold_models(lam)
        return models[0]._from_linear(_core.held_out(problem.data, self.folds, models), kind)

    def held_out_loss(
        self, lam: Lambda = "1se", *, metric: Literal["deviance", "mae", "auc", "error"] = "deviance"
    ) -> float:
        """Any metric of the `held_out` predictions, over all rows at once; "auc" is one minus the area."""
        problem, models = self._fold_models(lam)
        return _core.held_out_loss(problem.data, self.folds, models, metric)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the held-out loss against lambda, with its standard error, "min" and "1se". It needs matplotlib."""
        from ._plots import plot_losses

        return plot_losses(self, ax)

    def _value(self, lam: Lambda) -> float:
        if isinstance(lam, str) and lam not in ("min", "1se"):
            raise ValueError(f"lam must be a number, 'min' or '1se', not {lam!r}")
        return (self.lambda_min if lam == "min" else self.lambda_1se) if isinstance(lam, str) else lam

    def _fold_models(self, lam: Lambda) -> tuple[AnyProblem, list[Model]]:
        if not self._fold_paths:
            raise ValueError("held-out predictions need a cross-validation with held_out=True")
        value = self._value(lam)
        index = self.path._nearest(value)
        if self.lambdas[index] != value:
            raise ValueError(f"lam must be one of the lambdas that were cross-validated, not {lam!r}")
        return require(self.path._problem, "a held-out prediction"), [path[index] for path in self._fold_paths]

    def _loss_name(self) -> str:
        deviance = "mean squared error" if self.path.family == "gaussian" else "deviance"
        return {"deviance": deviance, "mae": "mean absolute error", "auc": "1 - AUC", "error": "error rate"}[
            self.metric
        ]

    def _choices(self) -> str:
        choices = (
            f"{show(self.mean_loss[at])} at lambda {show(self.lambdas[at])} ({name})"
            for name, at in (("1se", self.index_1se), ("min", self.index_min))
        )
        return f"Held-out {self._loss_name()}: {', '.join(choices)}."

    def _report(self) -> Report:
        terms, marks = self.path.n_terms, {"min": self.index_min, "1se": self.index_1se}
        rows = [
            (
                self.lambdas[at],
                terms[at],
                self.mean_loss[at],
                self.std_error[at],
                ", ".join(name for name in marks if marks[name] == at),
            )
            for at in sorted({*spread(len(self.path)), *marks.values()})
        ]
        title = f"{method(self.path.family, self.l1_ratio)}, cross-validated on {len(self.fold_losses)} folds"
        header = ["lambda", "terms", self._loss_name(), "standard error", ""]
        return Report(title, header, rows, convergence(self.converged))
