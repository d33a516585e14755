"""A call on a table, sorted into which columns do what and the core's options."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._columns import name_of
from ._inputs import as_vector
from ._problem import Problem, list_of_numbers
from ._schema import Schema, penalty_of
from ._tables import Table, as_list


def prepare_table(X: Any, y: Any, options: dict[str, Any], needs_rows: bool) -> Problem[_core.Encoded]:
    if "feature_names" in options:
        raise ValueError("feature_names is for an array: a table's columns have names of their own")
    table = Table(X, options)
    if y is None and not table.paths:
        raise TypeError("y is needed: the name of the column to predict, or its values")
    roles = _roles(table, y, options)
    lists = _take(options, "drop", "features", "categorical", "unpenalized")
    lists = {name: [name_of(label) for label in as_list(labels)] for name, labels in lists.items()}
    if lists.get("features") == []:
        raise ValueError("features must name at least one column")
    table.use_index({*roles.values(), *(name for names in lists.values() for name in names)})

    columns = (
        roles
        | lists
        | _by_name(options)
        | _take(options, "log_target", "interactions", "nonnegative", "stream", "memory_limit")
    )
    if "event" in options:
        columns["event"] = str(options.pop("event"))
    # Stability selection needs the rows in memory, so asking for it keeps a long table from being streamed.
    columns["stability"] = needs_rows

    encoded = _core.Encoded(table, columns, options)
    found = encoded.describe()
    schema = Schema.of_table(found["encoding"], found["rows"], penalty_of(options)).with_notes(found["notes"])
    return Problem(encoded, options | found["options"], schema)


def _take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _roles(table: Table, y: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The column for each job, added to the table if it was given as an array."""
    roles = {} if y is None else {"target": table.column_for("y", y)}
    for keyword, given in _take(options, "weights", "offset", "exposure", "groups", "fold_column").items():
        roles[keyword] = table.column_for(keyword, given)
    if "folds" in options and (isinstance(options["folds"], str) or not np.isscalar(options["folds"])):
        if "fold_column" in roles:
            raise ValueError("folds and fold_column both decide the folds: choose one")
        roles["fold_column"] = table.column_for("folds", options.pop("folds"))
    return roles


def _by_name(options: dict[str, Any]) -> dict[str, Any]:
    """Takes out the bounds and factors that are given by name. One value for all, or one per term, is the core's."""
    named = {}
    for keyword, given in _take(options, "penalty_factors", "lower", "upper").items():
        if isinstance(given, Mapping):
            values = as_vector(keyword, list(given.values())).tolist()
            named[keyword] = list(zip(map(name_of, given), values, strict=True))
        else:
            options[keyword] = list_of_numbers(keyword, given)
    return named
