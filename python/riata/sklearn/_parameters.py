"""The values that scikit-learn allows for each parameter. Its own machinery for this is private, and slow."""

from collections.abc import Callable, Iterable, Mapping, Sized
from math import inf
from typing import Any, TypeAlias

import numpy as np

Rule: TypeAlias = tuple[str, Callable[[Any], bool]]


class InvalidParameterError(ValueError, TypeError):
    """Both kinds of error, as scikit-learn's is."""


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer)


def _is_real(value: object) -> bool:
    return isinstance(value, (float, int, np.floating, np.integer))


def _is_array(value: object) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str | Mapping) and len(value) > 0


def _among(*words: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and value in words


def _either(*rules: Rule) -> Rule:
    tests = [rule[1] for rule in rules]
    return " or ".join(rule[0] for rule in rules), lambda value: any(test(value) for test in tests)


_FLAG: Rule = ("an instance of 'bool'", lambda value: isinstance(value, (bool, np.bool_)))
_NONE: Rule = ("None", lambda value: value is None)
_ARRAY: Rule = ("an array-like that is not empty", _is_array)
_COUNT: Rule = ("an int in the range [1, inf)", lambda value: is_integer(value) and value >= 1)
_SIZE: Rule = ("a float in the range [0.0, inf)", lambda value: _is_real(value) and 0 <= value < inf)
_SHARE: Rule = ("a float in the range [0.0, 1.0]", lambda value: _is_real(value) and 0 <= value <= 1)

RULES: dict[str, Rule] = {
    "alpha": _SIZE,
    "l1_ratio": _SHARE,
    "tol": _SIZE,
    "eps": ("a float in the range (0.0, inf)", lambda value: _is_real(value) and 0 < value < inf),
    "alphas": _either(_COUNT, _ARRAY),
    "max_iter": _either(_COUNT, _NONE),
    "precompute": _either(_FLAG, _ARRAY, ("'auto'", _among("auto"))),
    "selection": ("a str among {'cyclic', 'random'}", _among("cyclic", "random")),
    "select": ("a str among {'min', '1se'}", _among("min", "1se")),
    "verbose": _either(_FLAG, ("an int in the range [0, inf)", lambda value: is_integer(value) and value >= 0)),
    "n_jobs": _either(_NONE, ("an int other than 0", lambda value: is_integer(value) and value != 0)),
    "random_state": _either(
        _NONE,
        ("an int in the range [0, 4294967295]", lambda value: is_integer(value) and 0 <= value < 2**32),
        ("an instance of 'RandomState'", lambda value: isinstance(value, np.random.RandomState)),
    ),
    "cv": _either(
        _NONE,
        ("an int in the range [2, inf)", lambda value: is_integer(value) and value >= 2),
        ("a splitter", lambda value: hasattr(value, "get_n_splits")),
        ("an iterable of splits", lambda value: isinstance(value, Iterable) and not isinstance(value, str)),
    ),
    **dict.fromkeys(["fit_intercept", "copy_X", "warm_start", "positive", "standardize", "return_n_iter"], _FLAG),
}

SEARCH_RULES = {**RULES, "l1_ratio": _either(_SHARE, _ARRAY)}


def check_parameters(owner: str, values: Mapping[str, Any], rules: Mapping[str, Rule] = RULES) -> None:
    for name, value in values.items():
        if name in rules and not rules[name][1](value):
            raise InvalidParameterError(
                f"The {name!r} parameter of {owner} must be {rules[name][0]}. Got {value!r} instead."
            )
