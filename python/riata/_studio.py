"""The interactive page."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._choice import chosen_model
from ._model import Model
from ._problem import AnyProblem
from ._tables import paths_of

# The keywords that the page sets itself, or that make no difference to the model at a given lambda.
_NOT_REPEATED = frozenset(
    ["threads", "l1_ratio", "lambdas", "n_lambdas", "min_ratio", "max_terms", "select", "metric", "seed", "held_out"]
)
_PER_ROW = frozenset(["y", "weights", "offset", "exposure", "groups", "folds", "fold_column"])
_LONGEST_LITERAL = 400


@dataclass(frozen=True, repr=False, eq=False)
class Studio:
    """A page that needs no other file and no network. A notebook shows it as a cell's result.

    Attributes
    ----------
    html : str
        The whole document.
    model : Model
        The one that the page opens at.
    notes : list of str
        What could not be computed for this data, and why.
    """

    html: str
    model: Model
    notes: list[str]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page, whole or not at all."""
        _core.write_file(path, self.html)

    def __repr__(self) -> str:
        return f"A studio page of {len(self.html) / 1e6:.1f} MB: show it in a notebook, or call save('studio.html')"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="riata studio" sandbox="allow-scripts" allow="clipboard-write" '
            f'style="width: 100%; height: 85vh; min-height: 600px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


class Wording(NamedTuple):
    """How the page speaks of the terms and the outcome, and the start of the call that reproduces a model."""

    names: list[str]
    target: str
    logged: bool
    event: str | None
    call: str


def render(problem: AnyProblem, X: object, y: object, keywords: Mapping[str, Any]) -> Studio:
    schema = problem.schema
    wording = Wording(
        names=schema.all_names(),
        target=schema.encoding.target if schema.encoding else "y",
        logged=schema.log_target,
        event=None if schema.classes is None else str(schema.classes[1]),
        call=_start_of_call(X, y, keywords),
    )
    found = _core.studio(problem.data, problem.options, wording)
    return Studio(found["html"], chosen_model(found["fit"], problem), found["notes"])


def _start_of_call(X: object, y: object, keywords: Mapping[str, Any]) -> str:
    paths = [os.fspath(path) for path in paths_of(X)]
    arguments = [repr(paths[0] if len(paths) == 1 else paths) if paths else "X"]
    if y is not None:
        arguments.append(_spell("y", y))
    for name, value in keywords.items():
        # A column of folds is repeated, as it would otherwise become a predictor.
        if not (value is None or name in _NOT_REPEATED or (name == "folds" and isinstance(value, int))):
            arguments.append(f"{name}={_spell(name, value)}")
    return f"riata.fit({', '.join(arguments)}"


def _spell(name: str, value: object) -> str:
    """A short value as a literal. Anything else, and above all the rows' values, as a variable of the same name."""
    value = value.item() if isinstance(value, np.generic) else value
    kinds = (str, int) if name in _PER_ROW else (str, int, float, list, tuple, dict)
    return repr(value) if isinstance(value, kinds) and len(repr(value)) <= _LONGEST_LITERAL else name
