"""A call's arguments, sorted into data and the core's options."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._classes import encode_classes
from ._inputs import Data, Moments, Vector, as_floats, as_labels, as_matrix, as_offset, as_vector
from ._schema import Schema, penalty_of

PerColumn: TypeAlias = ArrayLike | Mapping[str, float] | Mapping[int, float]
Columns: TypeAlias = str | int | Sequence[str | int]

Source_co = TypeVar("Source_co", bound=Data | Moments | _core.Encoded, covariant=True)

# What a column gets when a mapping leaves it out: the value that changes nothing.
_NEUTRAL = {"penalty_factors": 1.0, "lower": -np.inf, "upper": np.inf}


class ConvergenceWarning(UserWarning):
    """A fit's duality gap is above `tol`, so its coefficients are not to be trusted."""


class FileKeywords(TypedDict, total=False):
    """How to read a table, where that cannot be worked out."""

    delimiter: str | None
    decimal: str | None
    header: bool | None
    skip_rows: int | None
    sheet: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None
    missing: str | float | Sequence[str | float] | None


class TableKeywords(FileKeywords, total=False):
    """The keywords that need X to be a table."""

    drop: Columns | None
    features: Columns | None
    categorical: Columns | None
    fold_column: str | int | None
    log_target: bool | None
    interactions: bool | None
    stream: bool | None
    memory_limit: int | None


class Keywords(TableKeywords, total=False):
    """The keywords of the functions that fit, which `fit` describes. `None` means the default."""

    family: Literal["gaussian", "binomial", "poisson"] | None
    event: object
    l1_ratio: ArrayLike | None
    standardize: bool | None
    fit_intercept: bool | None
    weights: ArrayLike | None
    offset: ArrayLike | None
    exposure: ArrayLike | None
    penalty_factors: PerColumn | None
    unpenalized: Columns | None
    lower: PerColumn | None
    upper: PerColumn | None
    nonnegative: bool | None
    relax: bool | None
    convention: Literal["half-mse", "half-sse", "mse"] | None
    lambdas: ArrayLike | None
    n_lambdas: int | None
    min_ratio: float | None
    max_terms: int | None
    folds: ArrayLike | None
    groups: ArrayLike | None
    seed: int | None
    metric: Literal["deviance", "mae", "auc", "error"] | None
    held_out: bool | None
    select: Literal["1se", "min", "aic", "bic"] | None
    solver: Literal["auto", "closed-form", "coordinate", "subgradient"] | None
    tol: float | None
    threads: int | None
    feature_names: Sequence[str] | None


@dataclass(frozen=True)
class Problem(Generic[Source_co]):
    """Everything that it takes to solve again."""

    data: Source_co
    options: dict[str, Any]
    schema: Schema

    def options_at(self, lam: float, l1_ratio: float) -> dict[str, Any]:
        """The options for one more model on a path."""
        return {**self.options, "lam": lam, "l1_ratio": l1_ratio, "lambdas": None, "max_terms": None}


AnyProblem: TypeAlias = Problem[Data | Moments | _core.Encoded]


def given_options(keywords: Keywords, **own: Any) -> dict[str, Any]:
    """`own` are the keywords that only the calling function takes."""
    for name in keywords.keys() - Keywords.__optional_keys__:
        hint = ": `fit` takes `lam`, and the others `lambdas`" if name in ("alpha", "lam", "lambda_") else ""
        raise TypeError(f"unexpected keyword argument {name!r}{hint}")
    options: dict[str, Any] = {name: value for name, value in {**keywords, **own}.items() if value is not None}
    if "lambdas" in options:
        options["lambdas"] = list_of_numbers("lambdas", options["lambdas"])
    if "l1_ratio" in options and not np.isscalar(options["l1_ratio"]):
        mixes = list_of_numbers("l1_ratio", options["l1_ratio"])
        options["l1_ratio"] = float(mixes[0]) if len(mixes) == 1 else mixes
    return options


def prepare_arrays(X: Any, y: Any, options: dict[str, Any]) -> Problem[Data]:
    for name in options.keys() & TableKeywords.__optional_keys__:
        raise ValueError(f"{name} needs X to be a table or a file, not an array")
    for name, value in {"y": y, **options}.items():
        if name in ("y", "weights", "offset", "exposure", "groups") and isinstance(value, str):
            raise TypeError(f"{name} names the column {value!r}, which needs X to be a table or a file, not an array")
    if y is None:
        raise TypeError("y is needed: the outcome of each row of X")
    x, family = as_matrix(X), options.get("family")

    names = _names(options.pop("feature_names"), x.shape[1]) if "feature_names" in options else None
    event, classes = options.pop("event", None), None
    if family == "binomial":
        y, classes = encode_classes(y, event)
    elif event is not None:
        raise ValueError("event needs family='binomial'")
    else:
        y = _outcome(y)
    schema = Schema(x.shape[1], names, classes, x.shape[0], penalty_of(options))

    exposure = options.pop("exposure", None)
    offset = as_offset(options.pop("offset", None), exposure, family)
    if exposure is not None and offset is not None and len(offset) != x.shape[0]:
        raise ValueError(f"exposure has {len(offset)} values for {x.shape[0]} rows: give one for each row")
    weights = as_vector("weights", options.pop("weights")) if "weights" in options else None
    groups = as_labels("groups", options.pop("groups")) if "groups" in options else None
    by_row = "folds" in options and not np.isscalar(options["folds"])
    folds = as_labels("folds", options.pop("folds")) if by_row else None

    resolve_columns(options, schema)
    return Problem(Data(x, y, weights, offset, groups, folds, names), options, schema)


def resolve_columns(options: dict[str, Any], schema: Schema) -> None:
    """Turns every way to speak of columns into the core's three lists."""
    for keyword in _NEUTRAL:
        if options.get(keyword) is not None:
            options[keyword] = _per_column(keyword, options[keyword], schema)
    if "unpenalized" in options:
        columns = options.pop("unpenalized")
        factors = options.get("penalty_factors", [_NEUTRAL["penalty_factors"]])
        options["penalty_factors"] = factors = np.full(schema.n_features, factors)
        factors[schema.positions("unpenalized", [columns] if np.isscalar(columns) else list(columns))] = 0.0
    nonnegative = options.pop("nonnegative", False)
    if not isinstance(nonnegative, bool | np.bool_):
        raise TypeError(f"nonnegative must be True or False, not {nonnegative!r}")
    if nonnegative:
        options["lower"] = np.zeros(1) if options.get("lower") is None else np.maximum(options["lower"], 0.0)


def _per_column(keyword: str, given: Any, schema: Schema) -> Vector:
    if isinstance(given, Mapping):
        values = np.full(schema.n_features, _NEUTRAL[keyword])
        values[schema.positions(keyword, list(given))] = as_vector(keyword, list(given.values()))
        return values
    listed = list_of_numbers(keyword, given)
    if len(listed) not in (1, schema.n_features):
        raise ValueError(
            f"{keyword} has {len(listed)} values for {schema.n_features} columns: give one each, or one for all"
        )
    return listed


def list_of_numbers(keyword: str, given: Any) -> Vector:
    return as_vector(keyword, np.atleast_1d(as_floats(keyword, given)))


def _outcome(y: Any) -> Vector:
    try:
        return as_vector("y", y)
    except TypeError as error:
        raise TypeError(f"{error}. For two classes, use family='binomial'") from None


def _names(given: Any, columns: int) -> list[str]:
    if np.isscalar(given):
        raise TypeError(f"feature_names must be a list of names, not {given!r}")
    names = [str(name) for name in given]
    if len(names) != columns:
        raise ValueError(f"feature_names has {len(names)} names for {columns} columns")
    return names


def warn_unless(converged: bool, stacklevel: int = 3) -> None:
    if not converged:
        message = "not every fit has converged: see `converged` and `gap`, and use a larger tol or lambda"
        warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel)


def require(problem: AnyProblem | None, purpose: str) -> AnyProblem:
    if problem is None:
        raise ValueError(f"{purpose} needs the training data, which a saved or pickled result does not keep: fit again")
    return problem
