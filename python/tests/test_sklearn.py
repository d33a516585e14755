"""The estimators against scikit-learn's own, and inside its tools."""

import inspect

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from problems import assert_optimal, simulate
from scipy import sparse
from sklearn import linear_model, metrics, model_selection
from sklearn.feature_selection import SelectFromModel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import riata
import riata.sklearn as ours

ESTIMATORS = [getattr(ours, name) for name in ours.__all__ if name[0].isupper()]
WEIGHTS = np.random.default_rng(2).uniform(0.2, 2, 120)


def assert_same_fit(name, parameters, X, y, **fit):
    actual = getattr(ours, name)(tol=1e-10, **parameters).fit(X, y, **fit)
    expected = getattr(linear_model, name)(tol=1e-10, **parameters).fit(X, y, **fit)
    fitted = [key for key in vars(expected) if key.endswith("_")]
    assert sorted(key for key in vars(actual) if key.endswith("_")) == sorted(fitted)
    for key in fitted:
        assert np.shape(getattr(actual, key)) == np.shape(getattr(expected, key)), key
        if key != "n_iter_":
            assert_allclose(getattr(actual, key), getattr(expected, key), rtol=1e-6, atol=1e-6, err_msg=key)
    assert_allclose(actual.predict(X), expected.predict(X), atol=1e-6)


@parametrize_with_checks([estimator() for estimator in ESTIMATORS])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["Lasso", "ElasticNet", "LassoCV", "ElasticNetCV", "lasso_path", "enet_path"])
def test_parameters_have_the_same_defaults(name):
    actual = inspect.signature(getattr(ours, name)).parameters
    for key, expected in inspect.signature(getattr(linear_model, name)).parameters.items():
        assert (actual[key].default, actual[key].kind) == (expected.default, expected.kind), key


@pytest.mark.parametrize("name", ["Lasso", "ElasticNet"])
@pytest.mark.parametrize("parameters", [{}, {"positive": True}, {"fit_intercept": False}])
@pytest.mark.parametrize("targets", [0, 1, 2])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_one_alpha(name, parameters, targets, form):
    X, y = simulate()
    y = np.column_stack([y, y**2])[:, :targets] if targets else y
    assert_same_fit(name, {"alpha": 0.1, **parameters}, form(X), y, sample_weight=WEIGHTS)


SPLITTERS = [
    None,
    model_selection.KFold(7, shuffle=True, random_state=0),
    model_selection.ShuffleSplit(3, random_state=0),
    model_selection.TimeSeriesSplit(3),
    model_selection.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
    [(np.arange(60).repeat(2), np.arange(50, 120))],
]


@pytest.mark.parametrize("cv", SPLITTERS)
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("LassoCV", {"alphas": 12}),
        ("ElasticNetCV", {"alphas": 6, "l1_ratio": [0.2, 0.9], "positive": True}),
        ("ElasticNetCV", {"alphas": [0.01, 1, 0.1], "l1_ratio": [0.2, 0.9]}),
    ],
)
def test_any_splitter(cv, name, parameters):
    assert_same_fit(name, {"cv": cv, **parameters}, *simulate(), sample_weight=WEIGHTS)


def test_groups_are_routed_to_the_splitter():
    with sklearn.config_context(enable_metadata_routing=True):
        assert_same_fit("LassoCV", {"cv": model_selection.GroupKFold(3)}, *simulate(), groups=np.arange(120) % 7)


@pytest.mark.parametrize("name", ["lasso_path", "enet_path"])
@pytest.mark.parametrize("parameters", [{"alphas": 10}, {"alphas": [0.1, 1]}, {"positive": True, "eps": 0.1}])
def test_path_functions(name, parameters):
    actual, expected = (getattr(home, name)(*simulate(), tol=1e-10, **parameters) for home in (ours, linear_model))
    for ours_part, their_part in zip(actual, expected, strict=True):
        assert_allclose(ours_part, their_part, atol=1e-6)


def test_single_precision_stays_single():
    X, y = (part.astype(np.float32) for part in simulate())
    model = ours.LassoCV().fit(X, y)
    assert model.coef_.dtype == model.intercept_.dtype == model.predict(X).dtype == np.float32


def test_a_warm_start_outside_new_bounds_ends_inside_them():
    X, y = simulate()
    model = ours.Lasso(alpha=0.05, warm_start=True, tol=1e-8).fit(X, y).set_params(positive=True).fit(X, y)
    assert_optimal(X, y, model.coef_, model.intercept_, 0.05, bounds=(0, np.inf))


def test_extra_parameters():
    X, y = simulate(columns=3)
    model = ours.Lasso(alpha=0.1, standardize=True, penalty_factors={"c": 0}, lower=-0.2, upper={"a": 0.3}, tol=1e-8)
    model.fit(pd.DataFrame(X, columns=["a", "b", "c"]), y)
    factors, bounds = X.std(axis=0) * [1, 1, 0], (-0.2, [0.3, np.inf, np.inf])
    assert_optimal(X, y, model.coef_, model.intercept_, 0.1, factors=factors, bounds=bounds)


@pytest.mark.parametrize("standardize", [False, True])
def test_the_gap_is_in_the_units_of_the_objective(standardize):
    X, y = simulate("poisson")
    shared = {"l1_ratio": 0.5, "tol": 0.01, "standardize": standardize}
    model = ours.PoissonLasso(alpha=0.1, **shared).fit(X, y)
    relative = riata.fit(X, y, family="poisson", lam=0.1, **shared).gap
    sizes = np.abs(model.coef_) * (X.std(axis=0) if standardize else 1)
    objective = metrics.mean_poisson_deviance(y, model.predict(X)) / 2 + 0.1 * np.sum(sizes / 2 + sizes**2 / 4)
    assert model.dual_gap_ > 0
    assert_allclose(model.dual_gap_, relative * objective)


def test_the_one_standard_error_rule():
    X, y = simulate()
    model = ours.LassoCV(select="1se").fit(X, y)
    result = riata.cv(X, y, lambdas=model.alphas_, folds=np.arange(120) // 24, standardize=False)
    assert model.alpha_ == result.lambda_1se > result.lambda_min


@pytest.mark.parametrize("cv", [3, model_selection.ShuffleSplit(3, random_state=0)])
@pytest.mark.parametrize(
    ("family", "single", "searching", "scoring", "factor"),
    [
        ("binomial", ours.LogisticLasso, ours.LogisticLassoCV, "neg_log_loss", -2),
        ("poisson", ours.PoissonLasso, ours.PoissonLassoCV, "neg_mean_poisson_deviance", -1),
    ],
)
def test_glms_are_optimal_and_agree_with_a_grid_search(cv, family, single, searching, scoring, factor):
    X, y = simulate(family)
    model = searching(alphas=5, cv=cv).fit(X, y)
    assert_optimal(X, y, model.coef_.ravel(), model.intercept_, model.alpha_, family)
    grid = model_selection.GridSearchCV(single(), {"alpha": model.alphas_}, scoring=scoring, cv=cv).fit(X, y)
    assert_allclose(model.deviance_path_.mean(axis=1), factor * grid.cv_results_["mean_test_score"], rtol=1e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_inside_a_pipeline_a_search_and_a_selector(estimator):
    X, y = simulate("binomial" if "Logistic" in estimator.__name__ else "poisson", rows=300)
    pipeline = make_pipeline(StandardScaler(), estimator(**{} if "CV" in estimator.__name__ else {"alpha": 0.05}))
    search = model_selection.GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__positive": [True, False]}, cv=2)
    best = search.fit(X, y).best_estimator_[1]
    assert not best.positive
    selector = SelectFromModel(best, max_features=3).fit(StandardScaler().fit_transform(X), y)
    assert_array_equal(selector.get_support(indices=True), [0, 1, 2])


@pytest.mark.parametrize("parameters", [{"alpha": -1}, {"alpha": "1"}, {"l1_ratio": 2}, {"selection": "best"}])
def test_invalid_parameters_are_named(parameters):
    with pytest.raises(ValueError, match=f"The '{next(iter(parameters))}' parameter of ElasticNet must be"):
        ours.ElasticNet(**parameters).fit(*simulate())
