"""Fits and paths against closed forms, optimality conditions and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import MEANS, SMALL_X, SMALL_Y, assert_optimal, simulate
from sklearn import linear_model

import riata

ORTHOGONAL_X = [[1, 1], [-1, 1], [1, -1], [-1, -1]]
ORTHOGONAL_Y = [0.8, -2.4, 1.6, 0]


@pytest.mark.parametrize("solver", ["auto", "closed-form", "coordinate"])
@pytest.mark.parametrize(("convention", "unit"), [("half-sse", 4), ("half-mse", 1), ("mse", 2)])
def test_orthogonal_columns_are_soft_thresholded(solver, convention, unit):
    lambdas = unit * np.array([0.8, 0.4, 1.2])
    path = riata.path(ORTHOGONAL_X, ORTHOGONAL_Y, lambdas=lambdas, convention=convention, solver=solver)
    assert_array_equal(path.lambdas, lambdas)
    assert_allclose(path.coef.toarray(), [[0.4, 0], [0.8, -0.4], [0, 0]])


@pytest.mark.parametrize("l1_ratio", [1.0, 0.4, 0.0])
@pytest.mark.parametrize("family", MEANS)
def test_every_keyword_reaches_the_objective(family, l1_ratio):
    X, y = simulate(family)
    rng = np.random.default_rng(1)
    shared = {"family": family, "l1_ratio": l1_ratio, "weights": rng.uniform(0, 2, 120), "offset": rng.random(120)}
    factors = np.array([0, 1, 2, 0.5, 1, 1, 1, 1])
    path = riata.path(X, y, n_lambdas=6, standardize=False, penalty_factors=factors, lower=-0.3, upper=9, **shared)
    assert path.converged.all()
    for model in path:
        assert_optimal(X, y, model.coef, model.intercept, model.lam, factors=factors, bounds=(-0.3, 9), **shared)


def test_standardising_is_the_default():
    X, y = simulate()
    expected = linear_model.Lasso(alpha=0.1, tol=1e-12).fit(X / X.std(axis=0), y)
    model = riata.fit(X, y, lam=0.1)
    assert_allclose(model.coef, expected.coef_ / X.std(axis=0), atol=1e-6)
    assert_allclose(model.predict(X), expected.predict(X / X.std(axis=0)), atol=1e-6)


def test_columns_are_named_or_numbered():
    X, y = simulate(columns=3)
    keywords = {"feature_names": ["a", "b", "c"], "unpenalized": ["c"], "penalty_factors": {0: 2}, "upper": {"c": 0.1}}
    model = riata.fit(X, y, lam=0.1, standardize=False, nonnegative=True, **keywords)
    bounds = (0, [np.inf, np.inf, 0.1])
    assert_optimal(X, y, model.coef, model.intercept, 0.1, factors=np.array([2, 1, 0]), bounds=bounds)
    assert list(model.terms) == ["a", "c"]


def test_at_solves_between_the_lambdas_of_a_path():
    X, y = simulate()
    model = riata.path(X, y, lambdas=[1.0, 0.001], standardize=False).at(0.2)
    assert model.lam == 0.2
    assert_optimal(X, y, model.coef, model.intercept, 0.2)


def test_the_automatic_grid():
    X, y = simulate()
    largest = np.abs((X / X.std(axis=0)).T @ (y - y.mean())).max() / len(y)
    assert_allclose(riata.path(X, y, n_lambdas=3, min_ratio=0.01).lambdas, largest * np.array([1, 0.1, 0.01]))
    assert riata.path(X, y, max_terms=3).n_terms.max() == 3


def test_relax_is_least_squares_on_the_selected_terms():
    X, y = simulate()
    model = riata.fit(X, y, lam=0.3, relax=True)
    assert_allclose(model.coef, [*linear_model.LinearRegression().fit(X[:, :3], y).coef_, *[0] * 5])


def test_explain_gives_each_least_squares_value():
    X, y = simulate()
    model = riata.fit(X, y, lam=0.2, standardize=False)
    why, centred = model.explain(), X - X.mean(axis=0)
    assert_allclose(why.least_squares, model.coef + centred.T @ (y - model.predict(X)) / (centred**2).sum(axis=0))
    assert_allclose(why.threshold, 0.2 / X.var(axis=0))
    assert_allclose(riata.soft_threshold(why.least_squares, why.threshold), model.coef, atol=1e-6)


def test_a_fit_that_does_not_converge_warns():
    with pytest.warns(riata.ConvergenceWarning):
        model = riata.fit(SMALL_X, SMALL_Y, lam=2.0, solver="subgradient", standardize=False, tol=1e-15)
    assert not model.converged
    assert "NOT CONVERGED" in repr(model)


@pytest.mark.parametrize("classes", [[0, 1], [-1, 1], [False, True], ["healthy", "ill"]])
def test_any_two_values_are_classes(classes):
    X, events = simulate("binomial")
    y = np.array(classes)[events.astype(int)]
    model = riata.fit(X, y, family="binomial", lam=0.02, standardize=False)
    assert_optimal(X, events, model.coef, model.intercept, 0.02, "binomial")
    linear = X @ model.coef + model.intercept
    assert_allclose(model.predict(X, kind="linear"), linear)
    assert_allclose(model.predict(X), 1 / (1 + np.exp(-linear)))
    assert_array_equal(model.predict(X, kind="class"), np.where(linear > 0, classes[1], classes[0]))

    flipped = riata.fit(X, y, family="binomial", lam=0.02, standardize=False, event=classes[0])
    assert_allclose(flipped.predict(X, kind="probability"), 1 - model.predict(X), atol=1e-6)
    assert_array_equal(flipped.predict(X, kind="class"), model.predict(X, kind="class"))


def test_exposure_multiplies_the_rate():
    X, y = simulate("poisson")
    exposure = np.linspace(0.5, 3, len(y))
    model = riata.fit(X, y, family="poisson", lam=0.05, standardize=False, exposure=exposure)
    assert_optimal(X, y, model.coef, model.intercept, 0.05, "poisson", offset=np.log(exposure))
    assert_allclose(model.predict(X, exposure=exposure), exposure * np.exp(X @ model.coef + model.intercept))
    with pytest.raises(ValueError, match="exposure or offset is needed"):
        model.predict(X)
