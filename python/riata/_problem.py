"""A call's arguments, sorted into data and the core's options."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._classes import encode_classes
from ._inputs import Data, Vector, as_floats, as_labels, as_matrix, as_offset, as_vector, column_names

PerColumn: TypeAlias = ArrayLike | Mapping[str, float] | Mapping[int, float]

# What a column gets when a mapping leaves it out: the value that changes nothing.
_NEUTRAL = {"penalty_factors": 1.0, "lower": -np.inf, "upper": np.inf}


class ConvergenceWarning(UserWarning):
    """A fit's duality gap is above `tol`, so its coefficients are not to be trusted."""


class Keywords(TypedDict, total=False):
    """The keywords of `fit`, `path`, `cv` and `stability`, which `fit` describes. `None` means the default."""

    family: Literal["gaussian", "binomial", "poisson"] | None
    event: object
    l1_ratio: ArrayLike | None
    standardize: bool | None
    fit_intercept: bool | None
    weights: ArrayLike | None
    offset: ArrayLike | None
    exposure: ArrayLike | None
    penalty_factors: PerColumn | None
    unpenalized: Sequence[str | int] | None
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
class Schema:
    """What the user calls the columns and the classes. Every result carries it."""

    n_features: int
    names: list[str] | None
    classes: NDArray[Any] | None = None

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


@dataclass(frozen=True)
class Problem:
    """Everything that it takes to solve again."""

    data: Data
    options: dict[str, Any]
    schema: Schema

    def options_at(self, lam: float, l1_ratio: float) -> dict[str, Any]:
        """The options for one more model on a path."""
        return {**self.options, "lam": lam, "l1_ratio": l1_ratio, "lambdas": None, "max_terms": None}


def prepare(X: Any, y: Any, keywords: Keywords, **own: Any) -> Problem:
    """`own` are the keywords that only the calling function takes."""
    for name in keywords.keys() - Keywords.__optional_keys__:
        hint = ": `fit` takes `lam`, and the others `lambdas`" if name in ("alpha", "lam", "lambda_") else ""
        raise TypeError(f"unexpected keyword argument {name!r}{hint}")
    options: dict[str, Any] = {name: value for name, value in {**keywords, **own}.items() if value is not None}
    x, family = as_matrix(X), options.get("family")

    names = _names(options.pop("feature_names"), x.shape[1]) if "feature_names" in options else column_names(X)
    event, classes = options.pop("event", None), None
    if family == "binomial":
        y, classes = encode_classes(y, event)
    elif event is not None:
        raise ValueError("event needs family='binomial'")
    else:
        y = _outcome(y)
    schema = Schema(x.shape[1], names, classes)

    exposure = options.pop("exposure", None)
    offset = as_offset(options.pop("offset", None), exposure, family)
    if exposure is not None and offset is not None and len(offset) != x.shape[0]:
        raise ValueError(f"exposure has {len(offset)} values for {x.shape[0]} rows: give one for each row")
    weights = as_vector("weights", options.pop("weights")) if "weights" in options else None
    groups = as_labels("groups", options.pop("groups")) if "groups" in options else None
    by_row = "folds" in options and not np.isscalar(options["folds"])
    folds = as_labels("folds", options.pop("folds")) if by_row else None

    if "lambdas" in options:
        options["lambdas"] = _list_of_numbers("lambdas", options["lambdas"])
    if "l1_ratio" in options and not np.isscalar(options["l1_ratio"]):
        mixes = _list_of_numbers("l1_ratio", options["l1_ratio"])
        options["l1_ratio"] = float(mixes[0]) if len(mixes) == 1 else mixes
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
    listed = _list_of_numbers(keyword, given)
    if len(listed) not in (1, schema.n_features):
        raise ValueError(
            f"{keyword} has {len(listed)} values for {schema.n_features} columns: give one each, or one for all"
        )
    return listed


def _list_of_numbers(keyword: str, given: Any) -> Vector:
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


def require(problem: Problem | None, purpose: str) -> Problem:
    if problem is None:
        raise ValueError(f"{purpose} needs the training data, which a pickled model does not keep: fit again")
    return problem
