"""Series and arrays as the columns of a table, without the help of pyarrow."""

import sys
from collections.abc import Hashable, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._inputs import as_array, as_column, is_missing


class Column(NamedTuple):
    """Floats with NaN for a gap, or integers with a mask: numbers, microseconds, or positions in `levels`."""

    name: str
    kind: Literal["number", "date", "duration", "text", "category", "unusable"]
    values: NDArray[np.float64] | NDArray[np.int64]
    missing: NDArray[np.bool_]
    levels: tuple[str, ...] = ()


def is_pandas(value: object, kind: str) -> bool:
    # Whoever made a frame has imported pandas, and nobody else should need it.
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def name_of(label: object) -> str:
    """pandas allows any label, and gives columns under several header rows a tuple."""
    return ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def to_column(name: str, values: Any) -> Column:
    if is_pandas(values, "Series") or is_pandas(values, "Index"):
        return _of_series(name, values)
    return _of_array(name, as_column(name, as_array(name, values)))


def _of_array(name: str, array: NDArray[Any]) -> Column:
    kind, no_gaps = array.dtype.kind, np.zeros(len(array), bool)
    if kind == "f" or (kind in "iu" and np.can_cast(array.dtype, np.int64)):
        return Column(name, "number", np.require(array, np.float64 if kind == "f" else np.int64, ["C", "A"]), no_gaps)
    if kind in "Mm":
        ticks = array.astype(f"{kind}8[us]").view(np.int64)
        return Column(name, "date" if kind == "M" else "duration", ticks, np.isnat(array))
    cells = array.tolist()
    if kind == "c" or not all(isinstance(cell, Hashable) for cell in cells):
        return _unusable(name, len(array))
    places: dict[Hashable, int] = {}
    codes = [-1 if is_missing(cell) else places.setdefault(cell, len(places)) for cell in cells]
    return _coded(name, "text", codes, places)


def _of_series(name: str, series: Any) -> Column:
    import pandas as pd

    kind = series.dtype.kind
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _coded(name, "category", series.array.codes, series.dtype.categories)
    if kind == "M":
        dates = pd.DatetimeIndex(series)
        return _of_array(name, (dates if dates.tz is None else dates.tz_convert(None)).to_numpy())
    if kind == "m":
        return _of_array(name, pd.TimedeltaIndex(series).to_numpy())
    if kind == "f":
        return _of_array(name, series.to_numpy(np.float64, na_value=np.nan))
    if kind == "i" or (kind == "u" and not (series > np.iinfo(np.int64).max).any()):
        column = _of_array(name, series.to_numpy(np.int64, na_value=0))
        return column._replace(missing=np.ascontiguousarray(series.isna(), bool))
    # The encoder tells numbers, dates and text apart by their spelling, as it does for a file's cells.
    try:
        return _unusable(name, len(series)) if kind == "c" else _coded(name, "text", *pd.factorize(series))
    except (TypeError, NotImplementedError):  # The cells are lists or the like.
        return _unusable(name, len(series))


def _coded(name: str, kind: Literal["text", "category"], codes: Any, levels: Iterable[object]) -> Column:
    positions = np.ascontiguousarray(codes, np.int64)
    texts = (level.decode(errors="backslashreplace") if isinstance(level, bytes) else str(level) for level in levels)
    return Column(name, kind, positions, positions < 0, tuple(texts))


def _unusable(name: str, rows: int) -> Column:
    return Column(name, "unusable", np.zeros(rows, np.int64), np.ones(rows, bool))
