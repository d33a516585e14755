"""Frames, Arrow streams and files in the form that the encoder reads."""

import sys
from collections.abc import Container, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

import numpy as np

from ._columns import Column, is_pandas, name_of, to_column
from ._problem import FileKeywords


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


File: TypeAlias = str | PathLike[str]
TableLike: TypeAlias = ArrowStream | Mapping[Any, Any] | File | Sequence[File]

_NOT_ARROW = ("Object", "Null", "Int128", "UInt128")
_ONLY_FOR_FILES = ("delimiter", "header", "skip_rows", "sheet", "encoding")


def paths_of(X: Any) -> list[File]:
    listed = X if isinstance(X, list | tuple) else [X]
    return list(listed) if all(isinstance(path, str | PathLike) for path in listed) else []


def is_table(X: Any) -> bool:
    if type(X) is np.ndarray:
        return False
    # A series has the stream interface too, and SciPy's dok matrix is a dict.
    is_stream = hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", "2D")) == 2
    is_dict = isinstance(X, Mapping) and not hasattr(X, "shape")
    return is_stream or is_dict or is_pandas(X, "DataFrame") or _is_polars(X) or bool(paths_of(X))


def _is_polars(X: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(X, polars.DataFrame | polars.LazyFrame)


def _exportable(frame: Any) -> Any:
    """Polars exports objects as their addresses, and nulls and 128-bit integers in ways that Arrow does not allow."""
    polars = sys.modules["polars"]
    frame = frame.collect() if isinstance(frame, polars.LazyFrame) else frame
    odd = (frame[name] for name, kind in frame.schema.items() if str(kind) in _NOT_ARROW)
    return frame.with_columns(
        polars.Series(column.name, [None if cell is None else str(cell) for cell in column], polars.String)
        for column in odd
    )


def as_list(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


class Table:
    """Files, or a stream, or neither; and columns that are not theirs. It takes its keywords out of `options`."""

    def __init__(self, X: Any, options: dict[str, Any]) -> None:
        self._frame = X = _exportable(X) if _is_polars(X) else X
        self.paths = paths_of(X)
        self.stream: ArrowStream | None = None
        self.in_memory = hasattr(X, "shape") or isinstance(X, Mapping)
        self.columns: list[Column] = []
        self._rows: int | None = X.shape[0] if hasattr(X, "shape") else None

        given = {name: options.pop(name, None) for name in FileKeywords.__optional_keys__}
        self.reading = {name: value for name, value in given.items() if value is not None}
        if "missing" in self.reading:
            self.reading["missing"] = [str(spelling) for spelling in as_list(self.reading["missing"])]
        for name in () if self.paths else self.reading.keys() & _ONLY_FOR_FILES:
            raise ValueError(f"{name} is for reading a file, and X is not one")

        if is_pandas(X, "DataFrame") or isinstance(X, Mapping):
            for label, values in X.items():
                self._append(to_column(name_of(label), [values] if values is None or np.isscalar(values) else values))
            if not self.columns:
                raise ValueError("X has no columns")
        elif not self.paths:
            self.stream = X

    def use_index(self, wanted: Container[str] | None = None) -> None:
        """Makes columns of these named levels of a pandas index, or of all."""
        if is_pandas(self._frame, "DataFrame"):
            index, taken = self._frame.index, self._names()
            for level, label in enumerate(index.names):
                name = name_of(label)
                if label is not None and name not in taken and (wanted is None or name in wanted):
                    self._append(to_column(name, index.get_level_values(level)))

    def column_for(self, keyword: str, given: Any) -> str:
        """The name of the column that is meant by a name, or that is added for an array."""
        if isinstance(given, str | int | np.integer):
            return str(given)
        names = self._names()
        if isinstance(given, tuple) and name_of(given) in names:
            return name_of(given)
        label = getattr(given, "name", None)
        name = keyword if label in (None, "") else name_of(label)
        # One of the table's own columns must not also be a predictor.
        if label is not None and name in names and self._has_series(label, given):
            return name
        while name in names:
            name += "_"
        self.put(keyword, name, given)
        return name

    def put(self, keyword: str, name: str, values: Any) -> None:
        """Adds a column, in place of any that has its name."""
        if self.paths:
            raise TypeError(f"{keyword} must be a column's name when X is a file")
        if is_pandas(self._frame, "DataFrame") and is_pandas(values, "Series"):
            ours, theirs = self._frame.index, values.index
            if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
                raise ValueError(
                    f"{keyword} has the index of X in another order: match them by {keyword}.loc[X.index], "
                    f"or by position with {keyword}.to_numpy()"
                )
        self.columns = [column for column in self.columns if column.name != name]
        self._append(to_column(keyword, values))
        self.columns[-1] = self.columns[-1]._replace(name=name)

    def _append(self, column: Column) -> None:
        rows = len(column.values)
        if self._rows not in (None, rows):
            raise ValueError(f"{column.name} has {rows} values for {self._rows} rows: give one for each row")
        self._rows = rows
        self.columns.append(column)

    def _names(self) -> set[str]:
        schema = getattr(self.stream, "schema", None)
        own = schema if isinstance(schema, Mapping) else getattr(schema, "names", ())
        return {*own, *(column.name for column in self.columns)}

    def _has_series(self, label: object, series: Any) -> bool:
        own: Any = self._frame[label] if label in getattr(self._frame, "columns", ()) else None
        return type(own) is type(series) and bool(series.equals(own))
