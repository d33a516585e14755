"""A path with an information criterion."""

from dataclasses import replace
from typing import Any

from ._inputs import Vector
from ._model import Model
from ._path import Path
from ._problem import AnyProblem
from ._report import Report, Reported, convergence, method, spread


class Criterion(Reported):
    """A path, with the AIC or BIC of each of its models.

    Attributes
    ----------
    path : Path
    name : {"aic", "bic"}
    values, degrees_of_freedom : array, a value for each lambda
    variance : float
        The estimated noise variance for squared error, and 1 for the other families.
    index : int
        The position of the least value.
    converged : bool
    """

    def __init__(self, found: dict[str, Any], problem: AnyProblem) -> None:
        self.path = Path(found["path"], problem.schema, problem)
        self.name: str = problem.options["select"]
        self.values: Vector = found["values"]
        self.degrees_of_freedom: Vector = found["degrees_of_freedom"]
        self.variance: float = found["variance"]
        self.index: int = found["index"]
        self.converged = bool(self.path.converged.all())

    def __getitem__(self, index: int) -> Model:
        return replace(self.path[index], criterion=self)

    def _report(self) -> Report:
        rows = [
            (self.path.lambdas[at], self.degrees_of_freedom[at], self.values[at], "least" if at == self.index else "")
            for at in sorted({*spread(len(self.path)), self.index})
        ]
        title = f"{method(self.path.family, self.path.l1_ratio)}, by {self.name.upper()}"
        return Report(title, ["lambda", "degrees of freedom", self.name.upper(), ""], rows, convergence(self.converged))
