"""The models at a series of lambdas."""

from __future__ import annotations

import operator
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import Data, Vector
from ._model import Model
from ._problem import AnyProblem, require, warn_unless
from ._report import Report, Reported, convergence, method, spread
from ._schema import Schema

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from scipy.sparse import csr_array


class Path(Reported):
    """The models at a series of lambdas. `path[i]` is one of them, and `path.at(lam)` solves any other.

    Attributes
    ----------
    lambdas, intercept, gap, converged, deviance, deviance_explained : array, a value for each lambda
        See `Model`.
    lambda_max : float
        The smallest lambda at which no penalised term is in the model; infinite for ridge.
    l1_ratio : float
    family : str
    scales : array
        Each column's standard deviation. A coefficient times this is its standardised effect.
    """

    def __init__(self, found: dict[str, Any], schema: Schema, problem: AnyProblem | None) -> None:
        self.lambdas: Vector = found["lambdas"]
        self.intercept: Vector = found["intercept"]
        self.gap: Vector = found["gap"]
        self.converged: NDArray[np.bool_] = found["converged"]
        self.deviance: Vector = found["deviance"]
        self.deviance_explained: Vector = found["deviance_explained"]
        self.lambda_max: float = found["lambda_max"]
        self.l1_ratio: float = found["l1_ratio"]
        self.family: str = found["family"]
        self.scales: Vector = found["scales"]
        self._needs_offset: bool = found["needs_offset"]
        self._terms: tuple[Vector, NDArray[np.int64], NDArray[np.int64]] = found["terms"]
        self._schema = schema
        self._problem = problem

    @cached_property
    def coef(self) -> csr_array[np.float64]:
        """The coefficients as a sparse array, with a row for each lambda."""
        from scipy.sparse import csr_array

        return csr_array(self._terms, shape=(len(self), self._schema.n_features))

    @property
    def n_terms(self) -> NDArray[np.int64]:
        """The number of coefficients that are not zero, for each lambda."""
        return np.diff(self._terms[2])

    @property
    def feature_names(self) -> list[str]:
        """The name of each column."""
        return self._schema.all_names()

    @property
    def notes(self) -> list[str]:
        """For a table: each decision that was taken about it, and any warnings."""
        return [note.text for note in self._schema.notes]

    def __getstate__(self) -> dict[str, Any]:
        """Arrays are pickled along with the path, but an encoded table cannot be."""
        keeps_rows = self._problem is not None and isinstance(self._problem.data, Data)
        return self.__dict__ if keeps_rows else self.__dict__ | {"_problem": None}

    def __len__(self) -> int:
        return len(self.lambdas)

    def __getitem__(self, index: int) -> Model:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"the path has {len(self)} models, and none at position {index}")
        index %= len(self)
        values, columns, starts = self._terms
        coef, terms = np.zeros(self._schema.n_features), slice(starts[index], starts[index + 1])
        coef[columns[terms]] = values[terms]
        return Model(
            coef=coef,
            intercept=self.intercept.item(index),
            lam=self.lambdas.item(index),
            l1_ratio=self.l1_ratio,
            family=self.family,
            gap=self.gap.item(index),
            converged=self.converged.item(index),
            deviance=self.deviance.item(index),
            deviance_explained=self.deviance_explained.item(index),
            needs_offset=self._needs_offset,
            _schema=self._schema,
            _problem=self._problem,
            path=self,
        )

    def at(self, lam: float) -> Model:
        """The model at any lambda: solved from the nearest on the path, never interpolated.

        The path refers to your arrays and holds no copy, so they must not have changed.

        Examples
        --------
        >>> import riata
        >>> riata.path([[1, 1], [-1, 1], [1, -1], [-1, -1]], [2.5, -3.5, 1.5, -0.5]).at(0.25).coef
        array([ 1.75, -0.25])
        """
        nearest = self[self._nearest(lam)]
        if nearest.lam == lam:
            return nearest
        problem = require(self._problem, "a lambda that is not on the path")
        found = _core.path(problem.data, problem.options_at(lam, self.l1_ratio), nearest)
        model = Path(found, self._schema, problem)[0]
        model.path = self
        warn_unless(model.converged)
        return model

    def _nearest(self, lam: object) -> int:
        if not isinstance(lam, Real):
            raise TypeError(f"lam must be a number, not {lam!r}")
        return int(np.abs(self.lambdas - float(lam)).argmin())

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each standardised coefficient against lambda, naming the first terms to enter. It needs matplotlib."""
        from ._plots import plot_path

        return plot_path(self, ax)

    def _report(self) -> Report:
        terms = self.n_terms
        rows = [
            (self.lambdas[at], terms[at], f"{self.deviance_explained[at]:.1%}", f"{self.gap[at]:.1e}")
            for at in spread(len(self))
        ]
        title = f"{method(self.family, self.l1_ratio)} path: {len(self)} lambdas, {self._schema.n_features} columns"
        header = ["lambda", "terms", "deviance explained", "gap"]
        return Report(title, header, rows, convergence(bool(self.converged.all())))
