"""Why each coefficient is what it is."""

from typing import Any

import numpy as np

from ._inputs import Vector
from ._report import MAX_ROWS, Report, Reported, left_out
from ._schema import Schema


class Explanation(Reported):
    """Each coefficient as the soft thresholding of its least-squares value. Every attribute has a value per column.

    Attributes
    ----------
    least_squares : array
        The coefficient that the column would get with no penalty, if the others stayed as they are.
    threshold : array
        How far the lasso moves that toward zero.
    shrinkage : array
        What ridge then multiplies it by: 1 for the lasso.
    result : array
        The outcome, within the bounds. It equals the coefficient.
    zero_at : array
        For orthogonal columns and squared error, the lambda from which on the coefficient is zero; otherwise NaN.
    """

    def __init__(self, found: dict[str, Any], schema: Schema) -> None:
        self.least_squares: Vector = found["least_squares"]
        self.threshold: Vector = found["threshold"]
        self.shrinkage: Vector = found["shrinkage"]
        self.result: Vector = found["result"]
        self.zero_at: Vector = found["zero_at"]
        self._schema = schema

    def _report(self) -> Report:
        # The terms in the model come first, and then those nearest to entering it.
        pull = np.abs(self.least_squares) / np.maximum(self.threshold, 1e-100)
        rows = [
            (self._schema.name(at), self.least_squares[at], self.threshold[at], self.shrinkage[at], self.result[at])
            for at in np.argsort(-pull, kind="stable")[:MAX_ROWS].tolist()
        ]
        title = "Each coefficient is its least-squares value, given the others, moved toward zero by its threshold"
        notes = [*left_out(len(pull), "result"), "A zero describes this fit. It is no proof of no association."]
        return Report(title, ["term", "least squares", "threshold", "shrinkage", "result"], rows, notes)
