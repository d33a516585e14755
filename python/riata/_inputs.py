"""The user's arrays in the forms that the core borrows. Values are checked there, in the pass that first reads them."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

Vector: TypeAlias = NDArray[np.float64]
MatrixLike: TypeAlias = "ArrayLike | sparray[Any, Any] | spmatrix[Any]"

_NOT_A_NUMBER = (TypeError, ValueError, OverflowError)


class Sparse(NamedTuple):
    """Compressed rows or columns."""

    format: str
    shape: tuple[int, int]
    indptr: NDArray[np.integer[Any]]
    indices: NDArray[np.integer[Any]]
    data: NDArray[np.floating[Any]]


Matrix: TypeAlias = NDArray[np.floating[Any]] | Sparse


class Data(NamedTuple):
    """What the core's `Data` holds, and the columns' names for its messages."""

    x: Matrix
    y: Vector
    weights: Vector | None = None
    offset: Vector | None = None
    groups: NDArray[np.uint64] | None = None
    folds: NDArray[np.uint64] | None = None
    names: list[str] | None = None


class Moments(NamedTuple):
    """Rows that are elsewhere: their moments, and what makes another pass over them to answer a probe."""

    summary: Vector
    tally: Callable[[str], Vector]


def is_sparse(value: object) -> bool:
    # Whoever made a sparse matrix has imported SciPy, and nobody else should have to wait for that.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def as_array(name: str, value: Any) -> NDArray[Any]:
    if type(value) is np.ndarray:
        return value
    if is_sparse(value):
        raise TypeError(f"{name} must be dense, not a sparse matrix")
    if getattr(type(value), "harden_mask", None) and value.mask.any():
        raise ValueError(f"{name} has masked values: replace them or leave their rows out")
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None


def as_floats(name: str, value: Any, *, allow_single: bool = False) -> NDArray[Any]:
    """Contiguous floats, copied only if they are not that already."""
    array = as_array(name, value)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold real numbers, not values of type {array.dtype}")
    single = allow_single and array.dtype != np.float64 and np.can_cast(array.dtype, np.float32)
    dtype = np.float32 if single else np.float64
    flags = array.flags
    if array.dtype == dtype and flags.aligned and (flags.c_contiguous or flags.f_contiguous):
        return array
    try:
        return array.astype(dtype)
    except _NOT_A_NUMBER as error:
        raise TypeError(f"{name} must hold real numbers{_first_other(array)}: {error}") from None


def _first_other(objects: NDArray[Any]) -> str:
    for place, value in np.ndenumerate(objects):
        try:
            float(value)
        except _NOT_A_NUMBER:
            where = ", ".join(f"{axis} {at}" for axis, at in zip(("row", "column"), place, strict=False))
            return f", but has {value!r} at {where}" if where else ""
    return ""


def as_matrix(X: Any) -> Matrix:
    sparse = type(X) is not np.ndarray and is_sparse(X)
    if not sparse:
        X = as_floats("X", X, allow_single=True)
    if X.ndim != 2:
        raise ValueError(f"X must have two dimensions, a row for each observation, not the shape {X.shape}")
    if not sparse:
        return X  # type: ignore[no-any-return]
    X = X if X.format in ("csr", "csc") else X.tocsc()
    narrow = X.indptr.dtype == X.indices.dtype == np.int32
    indptr, indices = (np.require(part, np.int32 if narrow else np.int64, ["C", "A"]) for part in (X.indptr, X.indices))
    return Sparse(X.format, X.shape, indptr, indices, as_floats("X", X.data, allow_single=True))


def as_column(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    raise ValueError(f"{name} must have one dimension, not the shape {array.shape}")


def as_vector(name: str, value: Any) -> Vector:
    return as_column(name, as_floats(name, value))


def as_present(name: str, value: Any) -> NDArray[Any]:
    """A column of labels of any type, none of which is missing."""
    labels = as_column(name, as_array(name, value))
    # Among text, NumPy would turn a list's NaN into the label "nan".
    if labels.dtype == object or (labels.dtype.kind == "U" and not isinstance(value, np.ndarray)):
        missing = np.array([is_missing(label) for label in np.asarray(value, dtype=object).flat])
    else:
        missing = labels != labels
    if missing.any():
        raise ValueError(f"{name}, row {missing.argmax()}: the value is missing: replace it or leave the row out")
    return labels


def is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas' NA does not say whether it equals itself.
        return True


def distinct(name: str, labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The sorted labels, and each row's place among them."""
    try:
        return np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise TypeError(f"{name} must hold labels of one type: {error}") from None


def as_labels(name: str, value: Any) -> NDArray[np.uint64]:
    return distinct(name, as_present(name, value))[1].astype(np.uint64)


def as_offset(offset: Any, exposure: Any, family: object) -> Vector | None:
    """The offset plus the logarithm of the exposure."""
    offset = None if offset is None else as_vector("offset", offset)
    if exposure is None:
        return offset  # type: ignore[no-any-return]
    if family != "poisson":
        raise ValueError("exposure needs family='poisson'; the other families take an offset")
    exposure = as_vector("exposure", exposure)
    usable = (exposure > 0) & (exposure < np.inf)
    if not usable.all():
        row = usable.argmin()
        raise ValueError(
            f"exposure, row {row}: {exposure[row]} cannot be used, as exposures must be finite and above 0"
        )
    if offset is not None and len(offset) != len(exposure):
        raise ValueError(f"exposure has {len(exposure)} values, but offset has {len(offset)}")
    return np.log(exposure) + (0.0 if offset is None else offset)  # type: ignore[no-any-return]
