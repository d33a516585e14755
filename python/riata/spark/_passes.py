"""Passes over a data frame: each partition is reduced in Rust, and the results merge as a tree."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from .. import _core
from .._inputs import Vector


class Folding(NamedTuple):
    """The number of folds, and the seed that rows without a fold of their own are hashed with."""

    count: int  # type: ignore[assignment]
    seed: int


class Summary(NamedTuple):
    numbers: Vector
    columns: int
    fold_rows: NDArray[np.uint64]


def summarise(rows: DataFrame, folding: Folding, depth: int) -> Summary:
    return Summary(*_reduce(rows, lambda stream: _core.summarise(stream, folding), _merge_summaries, depth))


def tally(rows: DataFrame, folding: Folding, depth: int, columns: int, probe: str) -> Vector:
    sums: Vector = _reduce(rows, lambda stream: _core.tally(stream, folding, columns, probe), np.add, depth)
    return sums


def _merge_summaries(first: Any, second: Any) -> Summary:
    first, second = Summary(*first), Summary(*second)
    if first.columns != second.columns:
        raise ValueError(f"featuresCol has vectors of size {first.columns} and of size {second.columns}")
    numbers = _core.merge_summaries(first.numbers, second.numbers)
    return Summary(numbers, first.columns, first.fold_rows + second.fold_rows)


def _reduce(rows: DataFrame, reduce: Callable[[Any], object], merge: Callable[[Any, Any], object], depth: int) -> Any:
    # Bad data travels as a result. If it were raised, Spark would retry the task and bury the message in a trace.
    parts = rows.mapInArrow(partial(_reduce_partition, reduce), "part binary").rdd
    merge_parts = partial(_merge_parts, merge)
    result = parts.map(lambda row: pickle.loads(row.part)).treeAggregate(None, merge_parts, merge_parts, depth)
    if result is None:
        raise ValueError("the data frame has no rows")
    if isinstance(result, ValueError):
        raise result
    return result


def _reduce_partition(reduce: Callable[[Any], object], batches: Iterator[Any]) -> Iterator[Any]:
    first = next(batches, None)
    if first is None:
        return
    try:
        part = reduce(pa.RecordBatchReader.from_batches(first.schema, chain([first], batches)))
    except ValueError as error:
        part = error
    yield pa.record_batch({"part": pa.array([pickle.dumps(part)], pa.binary())})


def _merge_parts(merge: Callable[[Any, Any], Any], first: Any, second: Any) -> Any:
    if first is None or isinstance(second, ValueError):
        return second
    if second is None or isinstance(first, ValueError):
        return first
    try:
        return merge(first, second)
    except ValueError as error:
        return error
