"""Every form of input gives the same answer, and bad input a clear error."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from problems import SMALL_X, SMALL_Y
from scipy import sparse

import riata
from riata.sklearn import Lasso, LassoCV


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


def halves_in_reverse(X):
    rows = np.tile(np.arange(6)[::-1], 4)
    return sparse.csc_array((X[rows, np.repeat([0, 1], 12)] / 2, rows, [0, 12, 24]), shape=X.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "halves": halves_in_reverse,
    "sparse int8": lambda X: sparse.csr_array(X.astype(np.int8)),
    "sparse float32": lambda X: sparse.csc_array(X.astype(np.float32)),
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in ["f2", "f4", ">f8", ">f4", "g", "u1", "i8", "O"]},
    **{
        f"{layout}_{kind}": getattr(sparse, f"{layout}_{kind}")
        for layout in ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"]
        for kind in ["array", "matrix"]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_x_changes_nothing_and_is_not_changed(form):
    X = FORMS[form](SMALL_X)
    before = pickle.dumps(X)
    model = riata.fit(X, SMALL_Y, lam=0.5, standardize=False)
    assert_allclose([model.intercept, *model.coef], [-0.24869, 0.97906, 0.86649], atol=1e-5)
    assert_allclose(model.predict(X), SMALL_X @ model.coef + model.intercept)
    assert pickle.dumps(X) == before


@pytest.mark.parametrize("fit", [riata.fit, Lasso().fit, LassoCV().fit])
@pytest.mark.parametrize("form", ["f4", "fortran", "read-only", "csc_array", "csr_matrix"])
def test_python_makes_no_copy_of_x(form, fit):
    X = FORMS[form](np.random.default_rng(0).normal(size=(4000, 100)))
    y = X @ np.ones(100)
    fit(X, y)  # Whatever is imported on first use must not count.
    tracemalloc.start()
    fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 4000 * 100


def with_entry(values, place, value):
    values = values.astype(type(value) if value is not None else object)
    values[place] = value
    return values


BAD_CALLS = [
    ({"X": with_entry(SMALL_X, (3, 1), np.nan)}, ValueError, "X contains NaN at row 3, column 1"),
    ({"X": with_entry(SMALL_X, (3, 1), np.inf), "feature_names": ["a", "b"]}, ValueError, "row 3, column 'b'"),
    ({"X": sparse.csr_array(with_entry(SMALL_X, (3, 1), np.nan))}, ValueError, "row 3, column 1"),
    ({"X": np.ma.masked_equal(SMALL_X, 0)}, ValueError, "X has masked values"),
    ({"X": SMALL_Y}, ValueError, "X must have two dimensions"),
    ({"X": None}, ValueError, "X must have two dimensions"),
    ({"X": [[1, 2], [3]]}, ValueError, "X is not a rectangular array"),
    ({"X": SMALL_X * 1j}, TypeError, "X must hold real numbers"),
    ({"X": SMALL_X.astype(str)}, TypeError, "X must hold real numbers"),
    ({"X": np.array([[1, "u"]] * 6, dtype=object)}, TypeError, "has 'u' at row 0, column 1"),
    ({"y": ["a", np.nan] * 3, "family": "binomial"}, ValueError, "y, row 1: the value is missing"),
    ({"X": SMALL_X[:0], "y": []}, ValueError, "X has no rows"),
    ({"X": SMALL_X[:, :0]}, ValueError, "X has no columns"),
    ({"y": SMALL_Y[:5]}, ValueError, "y has 5 values for 6 rows"),
    ({"y": SMALL_X}, ValueError, "y must have one dimension"),
    ({"y": with_entry(SMALL_Y, 2, None)}, ValueError, "y, row 2"),
    ({"y": list("ababab")}, TypeError, "family='binomial'"),
    ({"y": list("abcabc"), "family": "binomial"}, ValueError, "y has 3 classes"),
    ({"y": [1] * 6, "family": "binomial"}, ValueError, "y has only one class"),
    ({"y": ["a", "b", None] * 2, "family": "binomial"}, ValueError, "y, row 2: the value is missing"),
    ({"y": pd.array(["a", "b", None] * 2, "string"), "family": "binomial"}, ValueError, "y, row 2: the value is miss"),
    ({"y": list("ababab"), "family": "binomial", "event": "c"}, ValueError, "event must be one of"),
    ({"y": [0, 0, 0, 1, 1, 1], "family": "binomial", "lam": 0}, ValueError, "separation"),
    ({"y": -SMALL_Y, "family": "poisson"}, ValueError, "y, row 0: -2 is negative"),
    ({"event": 1}, ValueError, "event needs family='binomial'"),
    ({"exposure": SMALL_Y}, ValueError, "exposure needs family='poisson'"),
    ({"exposure": SMALL_Y - 1, "family": "poisson"}, ValueError, "exposure, row 1"),
    ({"exposure": [1], "family": "poisson"}, ValueError, "exposure has 1 values for 6 rows"),
    ({"weights": -SMALL_Y}, ValueError, "weights, row 0"),
    ({"lam": -1}, ValueError, "lam must be finite and not negative"),
    ({"lam": "big"}, TypeError, "lam must be a number"),
    ({"lam": None, "lambdas": []}, ValueError, "lambdas must be"),
    ({"lam": None, "folds": 2.5}, TypeError, "folds must be a whole number"),
    ({"lam": None, "folds": 7}, ValueError, "folds is 7"),
    ({"seed": -1}, ValueError, "seed must be"),
    ({"family": "normal"}, ValueError, "family must be one of 'gaussian', 'binomial', 'poisson', not 'normal'"),
    ({"standardize": "no"}, TypeError, "standardize must be True or False"),
    ({"l1_ratio": [0.1, 0.9]}, ValueError, "l1_ratio can have several values only"),
    ({"l1_ratio": "half"}, TypeError, "l1_ratio must be a number"),
    ({"lower": [0, 0, 0]}, ValueError, "lower has 3 values for 2 columns"),
    ({"lower": {"age": 0}}, ValueError, "lower names the column 'age'"),
    ({"unpenalized": [2]}, ValueError, "unpenalized names the column 2"),
    ({"feature_names": ["a"]}, ValueError, "feature_names has 1 names for 2 columns"),
    ({"solver": "closed-form"}, ValueError, "orthogonal"),
    ({"alpha": 1}, TypeError, "unexpected keyword argument 'alpha'"),
    ({"alpha": None}, TypeError, "unexpected keyword argument 'alpha'"),
]


@pytest.mark.parametrize(("changes", "error", "message"), BAD_CALLS, ids=[call[2] for call in BAD_CALLS])
def test_bad_input_is_named(changes, error, message):
    with pytest.raises(error, match=message):
        riata.fit(**{"X": SMALL_X, "y": SMALL_Y, "lam": 0.5, **changes})


BAD_QUESTIONS = {
    "X has 1 columns": lambda model: model.predict(SMALL_X[:, :1]),
    "there is no column": lambda model: model.predict(pd.DataFrame(SMALL_X, columns=["c", "d"])),
    "needs the binomial family": lambda model: model.predict(SMALL_X, kind="class"),
    "kind must be one of": lambda model: model.predict(SMALL_X, kind="link"),
    "lam must be a number, 'min' or '1se'": lambda model: model.cv.at("best"),
    "lam must be finite": lambda model: model.path.at(np.nan),
    "held_out=True": lambda model: model.cv.held_out(),
    "t must be 0 or more": lambda model: riata.soft_threshold(model.coef, -1),
}


@pytest.mark.parametrize("message", BAD_QUESTIONS)
def test_bad_questions_are_named(message):
    model = riata.fit(pd.DataFrame(SMALL_X, columns=["a", "b"]), SMALL_Y, folds=3)
    with pytest.raises(ValueError, match=message):
        BAD_QUESTIONS[message](model)
