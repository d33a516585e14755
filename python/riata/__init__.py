"""The lasso, the elastic net and ridge, for squared error, yes/no outcomes and counts.

>>> import riata
>>> X = [[1, 2], [2, 0], [3, 1], [4, 3], [5, 0], [6, 2]]
>>> model = riata.fit(X, [2, 1, 4, 7, 4, 8], lam=0.5)
>>> model.coef.round(3)
array([0.859, 0.84 ])

`riata.sklearn` has replacements for scikit-learn's estimators, and `riata.spark` has estimators for Spark.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._api import cv, fit, path, soft_threshold, stability, studio
    from ._criterion import Criterion
    from ._cross_validation import CrossValidation
    from ._explanation import Explanation
    from ._model import Model
    from ._model_file import load
    from ._path import Path
    from ._prediction import UnfamiliarDataWarning
    from ._problem import ConvergenceWarning, Keywords
    from ._stability import Stability
    from ._studio import Studio

from ._core import VERSION

__version__ = VERSION

__all__ = [
    "ConvergenceWarning",
    "Criterion",
    "CrossValidation",
    "Explanation",
    "Keywords",
    "Model",
    "Path",
    "Stability",
    "Studio",
    "UnfamiliarDataWarning",
    "cv",
    "fit",
    "load",
    "path",
    "soft_threshold",
    "stability",
    "studio",
]

# Names are imported on first use, so that the `riata` command starts without NumPy.
_HOMES = {
    "ConvergenceWarning": "_problem",
    "Criterion": "_criterion",
    "CrossValidation": "_cross_validation",
    "Explanation": "_explanation",
    "Keywords": "_problem",
    "Model": "_model",
    "Path": "_path",
    "Stability": "_stability",
    "Studio": "_studio",
    "UnfamiliarDataWarning": "_prediction",
    "load": "_model_file",
    **dict.fromkeys(["cv", "fit", "path", "soft_threshold", "stability", "studio"], "_api"),
}

if not TYPE_CHECKING:  # A type checker would take this to mean that every name exists.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'riata' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
