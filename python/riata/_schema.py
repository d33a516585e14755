"""What results know of the data that they were fitted to."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Note(NamedTuple):
    """A decision about a table, or a warning. A summary shows the important ones."""

    text: str
    important: bool


class Encoding(NamedTuple):
    """How a table's columns become terms. `encoder` is that part of the model file."""

    encoder: str
    target: str
    only_numbers: bool

    def column_for(self, role: str) -> str | None:
        """The name of the "offset" or the "exposure" column."""
        name: str | None = json.loads(self.encoder).get(role)
        return name


@dataclass(frozen=True)
class Schema:
    """What the user calls the columns and the classes, and what else a model file needs. Every result carries it."""

    n_features: int
    names: list[str] | None
    classes: NDArray[Any] | None = None
    rows: int = 0
    penalty: dict[str, Any] = field(default_factory=dict)
    encoding: Encoding | None = None
    log_target: bool = False
    notes: tuple[Note, ...] = ()

    @classmethod
    def of_table(cls, found: dict[str, Any], rows: int, penalty: dict[str, Any]) -> Self:
        encoding = Encoding(found["encoder"], found["target"], found["only_numbers"])
        classes = found["classes"] and _in_own_type(found["classes"])
        return cls(len(found["terms"]), found["terms"], classes, rows, penalty, encoding, found["log_target"])

    def with_notes(self, found: list[tuple[str, bool]]) -> Self:
        return replace(self, notes=tuple(Note(*note) for note in found))

    def name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    def all_names(self) -> list[str]:
        return [self.name(column) for column in range(self.n_features)]

    def positions(self, keyword: str, columns: Sequence[object]) -> list[int]:
        """Where these columns are, each given by name or by position."""
        by_name = any(isinstance(column, str) for column in columns)
        places = {name: at for at, name in enumerate(self.all_names())} if by_name else {}
        found = []
        for column in columns:
            at = places.get(column) if isinstance(column, str) else column
            if isinstance(at, bool) or not isinstance(at, int | np.integer) or not 0 <= at < self.n_features:
                raise ValueError(f"{keyword} names the column {column!r}, which X does not have")
            found.append(int(at))
        return found


def penalty_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options without which a lambda means nothing."""
    return {name: options.get(name) for name in ("convention", "standardize", "relax")}


def _in_own_type(classes: list[str]) -> NDArray[Any]:
    """The encoder keeps classes as text, but a prediction of the class should equal the target's value."""
    if set(classes) == {"false", "true"}:
        return np.array([text == "true" for text in classes])
    with suppress(ValueError):
        numbers = [int(text) if text.lstrip("-").isdigit() else float(text) for text in classes]
        if list(map(str, numbers)) == classes:
            return np.array(numbers)
    return np.array(classes)
