"""How often each term is selected when the rows change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._inputs import Vector
from ._report import MAX_ROWS, Report, Reported, convergence, left_out
from ._schema import Schema

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class StandIn(NamedTuple):
    """A column that takes another's place; `replaces` is the share of half-samples with it and without the other."""

    column: int
    correlation: float
    replaces: float


class StandIns(NamedTuple):
    """A term's stand-ins, and the share of half-samples that selected the term or any of them."""

    others: list[StandIn]
    group_frequency: float


class Stability(Reported):
    """Stability selection on complementary half-samples.

    Attributes
    ----------
    frequency : array
        For each column, the share of half-samples that selected it.
    selected : array
        The positions of the columns whose frequency reaches `cutoff`, most frequent first.
    cutoff : float
    pairs, terms_per_sample : int
    false_selections : float
        A bound on the expected number of false selections. It assumes that the noise terms are exchangeable, and
        that the lasso picks no worse than chance.
    stand_ins : dict
        For a column's position, the highly correlated columns that replace it in other samples.
    converged : bool
    """

    def __init__(self, found: dict[str, Any], schema: Schema) -> None:
        self.frequency: Vector = found["frequency"]
        self.selected: NDArray[np.int64] = found["selected"]
        self.cutoff: float = found["cutoff"]
        self.pairs: int = found["pairs"]
        self.terms_per_sample: int = found["terms_per_sample"]
        self.false_selections: float = found["false_selections"]
        self.stand_ins: dict[int, StandIns] = {
            column: StandIns([StandIn(*other) for other in others], together)
            for column, others, together in found["stand_ins"]
        }
        self.converged: bool = found["converged"]
        self._schema = schema

    @property
    def feature_names(self) -> list[str]:
        """The name of each column."""
        return self._schema.all_names()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the highest frequencies as bars, with the cutoff. It needs matplotlib."""
        from ._plots import plot_bars

        columns = self._ranked()[:MAX_ROWS]
        ax = plot_bars([self._schema.name(at) for at in columns], self.frequency[columns], "selection frequency", ax)
        ax.axvline(self.cutoff, color="gray", linestyle="--")
        return ax

    def _ranked(self) -> list[int]:
        return [int(at) for at in np.argsort(-self.frequency, kind="stable")[: np.count_nonzero(self.frequency)]]

    def _name_stand_ins(self, column: int) -> str:
        if column not in self.stand_ins:
            return ""
        others, together = self.stand_ins[column]
        names = [self._schema.name(other.column) for other in others[:3]] + ["..."] * (len(others) > 3)
        return f"{', '.join(names)} (together {together:.0%})"

    def _report(self) -> Report:
        columns = self._ranked()
        rows = [
            (
                self._schema.name(at),
                f"{self.frequency[at]:.0%}",
                "yes" * (at in self.selected),
                self._name_stand_ins(at),
            )
            for at in columns[:MAX_ROWS]
        ]
        title = f"Stability selection: {len(self.selected)} terms are in at least {self.cutoff:.0%} "
        title += f"of {2 * self.pairs} half-samples"
        notes = [
            *left_out(len(columns), "frequency"),
            f"At most {self.false_selections:.2g} false selections are expected, if the noise terms are exchangeable "
            "and the lasso picks no worse than chance.",
        ]
        if self.stand_ins:
            notes.append("Where terms stand in for each other, the elastic net (l1_ratio=0.5) keeps them together.")
        return Report(title, ["term", "frequency", "stable", "stand-ins"], rows, notes + convergence(self.converged))
