"""One fitted model."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._explanation import Explanation
from ._inputs import Data, MatrixLike, Vector
from ._prediction import linear_predictor
from ._problem import AnyProblem, FileKeywords, require
from ._report import MAX_ROWS, Report, Reported, convergence, left_out, method, show
from ._schema import Schema
from ._tables import TableLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._criterion import Criterion
    from ._cross_validation import CrossValidation
    from ._path import Path

Kind: TypeAlias = Literal["mean", "probability", "class", "linear"]


@dataclass(repr=False, eq=False)
class Model(Reported):
    """A fitted model, in the units of the columns of X.

    Attributes
    ----------
    coef : array, a coefficient for each column
    intercept, lam, l1_ratio : float
    family : str
    gap : float
        The duality gap over the objective: a bound on how far from optimal the model is.
    converged : bool
        Whether `gap` is within `tol`.
    deviance, deviance_explained : float
        The mean deviance on the training rows, and the share of the intercept-only model's that is removed.
    needs_offset : bool
        Whether it was fitted with an offset or an exposure, and so cannot predict without.
    path, cv, criterion : Path, CrossValidation, Criterion or None
        What it was chosen from.
    """

    coef: Vector
    intercept: float
    lam: float
    l1_ratio: float
    family: str
    gap: float
    converged: bool
    deviance: float
    deviance_explained: float
    needs_offset: bool
    _schema: Schema
    _problem: AnyProblem | None = None
    path: Path | None = None
    cv: CrossValidation | None = None
    criterion: Criterion | None = None

    @property
    def feature_names(self) -> list[str]:
        """The name of each column; x0, x1, ... unless they were given."""
        return self._schema.all_names()

    @property
    def classes(self) -> NDArray[Any] | None:
        """The two values of a binomial outcome, the event last."""
        return self._schema.classes

    @property
    def terms(self) -> dict[str, float]:
        """The coefficients that are not zero, by name."""
        return {self._schema.name(at): float(self.coef[at]) for at in np.flatnonzero(self.coef).tolist()}

    @property
    def notes(self) -> list[str]:
        """For a table: each decision that was taken about it, and any warnings."""
        return [note.text for note in self._schema.notes]

    def predict(
        self,
        X: MatrixLike | TableLike,
        *,
        offset: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
        kind: Kind = "mean",
        **reading: Unpack[FileKeywords],
    ) -> NDArray[Any]:
        """Predict each row of X. A table needs only the columns that the model kept, in any order.

        `kind` is "mean" (for the binomial family the same as "probability": that of the event), "class" or "linear".

        Examples
        --------
        >>> import riata
        >>> model = riata.fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"], family="binomial", lam=0.1)
        >>> model.predict([[0], [3]], kind="class").tolist()
        ['no', 'yes']
        >>> model.predict([[1.5]]).round(3)
        array([0.5])
        """
        for name in reading.keys() - FileKeywords.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        return self._from_linear(linear_predictor(self, X, offset, exposure, dict(reading)), kind)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `riata.load` and `riata predict` read. It is written whole or not at all."""
        _core.write_file(path, _core.model_text(self))

    def _stored(self) -> dict[str, Any]:
        """What the model file holds besides the coefficients."""
        schema = self._schema
        chosen_from = (source for source in (self.cv, self.criterion) if source is not None)
        classes = None if self.classes is None else self.classes.tolist()
        return vars(self) | {
            # A model that was chosen by fits that did not converge is no more to be trusted than they are.
            "converged": self.converged and all(source.converged for source in chosen_from),
            "penalty": schema.penalty,
            "rows": schema.rows,
            "names": schema.names,
            "log_target": schema.log_target,
            "classes": classes and [label if isinstance(label, int | float) else str(label) for label in classes],
            "encoder": schema.encoding and schema.encoding.encoder,
        }

    def _from_linear(self, linear: Vector, kind: Kind) -> NDArray[Any]:
        if kind not in ("mean", "probability", "class", "linear"):
            raise ValueError(f"kind must be one of 'mean', 'probability', 'class', 'linear', not {kind!r}")
        if self.classes is None and kind in ("probability", "class"):
            raise ValueError(f"kind={kind!r} needs the binomial family, and this model is {self.family}")
        if self.classes is not None and kind == "class":
            return self.classes[(linear > 0).astype(np.intp)]
        if kind == "linear":
            return linear
        return np.exp(linear) if self._schema.log_target else _core.mean(self.family, linear)

    def explain(self) -> Explanation:
        """Show each coefficient, zeros too, as the soft thresholding of its least-squares value given the others.

        Examples
        --------
        >>> import riata
        >>> why = riata.fit([[1, 1], [-1, 1], [1, -1], [-1, -1]], [2.5, -3.5, 1.5, -0.5], lam=1).explain()
        >>> why.least_squares, why.threshold, why.result
        (array([ 2. , -0.5]), array([1., 1.]), array([1., 0.]))
        """
        problem = require(self._problem, "explain")
        return Explanation(_core.explain(problem.data, problem.options_at(self.lam, self.l1_ratio), self), self._schema)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the coefficients of the largest terms as bars. `path.plot()` and `cv.plot()` show how it was chosen."""
        from ._plots import plot_bars

        columns = self._ranked()[:MAX_ROWS]
        return plot_bars([self._schema.name(at) for at in columns], self.coef[columns], "coefficient", ax)

    def _ranked(self) -> list[int]:
        """The columns in the model, those with the largest standardised effect first."""
        columns = np.flatnonzero(self.coef)
        effects = np.abs(self.coef[columns]) * (1.0 if self.path is None else self.path.scales[columns])
        return [int(at) for at in columns[np.argsort(-effects, kind="stable")]]

    def __getstate__(self) -> dict[str, Any]:
        """A pickled model is small, and safe to pass on: it leaves the training rows behind."""
        bare = replace(self, _problem=None)
        if self.path is not None:
            bare.path = copy(self.path)
            bare.path._problem = None
            bare.cv, bare.criterion = copy(self.cv), copy(self.criterion)
            for choice in (bare.cv, bare.criterion):
                if choice is not None:
                    choice.path = bare.path
        return bare.__dict__

    def _report(self) -> Report:
        columns = self._ranked()
        title = f"{method(self.family, self.l1_ratio)} at lambda {show(self.lam)}: "
        title += f"{len(columns)} of {len(self.coef)} terms, {self.deviance_explained:.1%} of the deviance explained"
        rows = [("(intercept)", self.intercept), *((self._schema.name(at), self.coef[at]) for at in columns[:MAX_ROWS])]
        notes = left_out(len(columns), "terms")
        data = self._problem and self._problem.data
        if self._schema.log_target:
            notes.append("The coefficients are for the target's logarithm, and predictions are in its own units.")
        if self.classes is not None:
            notes.append(f"The event is {self.classes.tolist()[1]!r}.")
        elif self.family == "gaussian" and isinstance(data, Data) and len(np.unique(data.y)) == 2:
            notes.append("y has only two values: family='binomial' would model their probability.")
        if self.cv is not None:
            notes.append(self.cv._choices())
        notes += [note.text for note in self._schema.notes if note.important]
        notes += [f"Duality gap {self.gap:.1e}.", *convergence(self.converged)]
        return Report(title, ["term", "coefficient"], rows, notes)
