"""The linear predictors of new rows, from an array or a table."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

from . import _core
from ._inputs import Vector, as_matrix, as_offset
from ._schema import Encoding
from ._tables import Table, is_table

if TYPE_CHECKING:
    from ._model import Model


class UnfamiliarDataWarning(UserWarning):
    """New rows have levels, gaps or values unlike any that the model was fitted to."""


def linear_predictor(model: Model, X: Any, offset: Any, exposure: Any, reading: dict[str, Any]) -> Vector:
    if not is_table(X):
        for name in reading:
            raise ValueError(f"{name} needs X to be a table or a file, not an array")
        return _of_array(model, X, offset, exposure)
    table, schema, offset_column = Table(X, reading), model._schema, None
    if schema.names is not None:
        table.use_index()
    if schema.encoding is not None:
        _replace_known_parts(table, schema.encoding, offset=offset, exposure=exposure)
    elif offset is not None or exposure is not None:
        by_name = isinstance(offset, str) and exposure is None
        offset_column = table.column_for("offset", offset if by_name else as_offset(offset, exposure, model.family))
    linear, surprises = _core.predict_table(model, table, offset_column)
    if surprises:
        warnings.warn("\n".join(surprises), UnfamiliarDataWarning, stacklevel=3)
    return linear


def _of_array(model: Model, X: Any, offset: Any, exposure: Any) -> Vector:
    encoding = model._schema.encoding
    if encoding is not None and not encoding.only_numbers:
        raise TypeError("X must be a table with named columns, as the model encodes text, gaps or products")
    known = as_offset(offset, exposure, model.family)
    if known is None and model.needs_offset and model.family == "poisson":
        raise ValueError("exposure or offset is needed to predict, because the model was fitted with one")
    return _core.linear_predictor(model, as_matrix(X), known, model._schema.names)


def _replace_known_parts(table: Table, encoding: Encoding, **given: Any) -> None:
    """The encoder looks for the offset and the exposure in the columns that it had them from."""
    for role, values in given.items():
        if values is None:
            continue
        name = encoding.column_for(role)
        if name is None:
            raise ValueError(f"{role} cannot be given, because the model was fitted without one")
        if not isinstance(values, str):
            table.put(role, name, values)
        elif values != name:
            raise ValueError(f"{role} must be an array, or the column {name!r} that the model was fitted with")
