"""Cross-validation, information criteria and stability selection."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import simulate
from sklearn import linear_model, metrics, model_selection

import riata


def test_cross_validation_matches_a_loop_over_folds():
    X, y = simulate()
    folds, lambdas = np.arange(len(y)) % 4, [0.05, 0.5, 0.2]
    result = riata.cv(X, y, folds=np.array(list("abcd"))[folds], lambdas=lambdas, standardize=False, held_out=True)
    for at, lam in enumerate(lambdas):
        lasso = linear_model.Lasso(alpha=lam, tol=1e-12)
        expected = model_selection.cross_val_predict(lasso, X, y, cv=model_selection.PredefinedSplit(folds))
        losses = [np.mean((y - expected)[folds == fold] ** 2) for fold in range(4)]
        assert_allclose(result.held_out(lam), expected, atol=1e-5)
        assert_allclose(result.mean_loss[at], np.mean(losses), rtol=1e-5)
        assert_allclose(result.std_error[at], np.std(losses, ddof=1) / 2, rtol=1e-4)


def test_fit_chooses_by_the_rule_that_is_named():
    X, y = simulate()
    result = riata.cv(X, y)
    best = result.mean_loss.argmin()
    within = result.lambdas[result.mean_loss <= result.mean_loss[best] + result.std_error[best]]
    assert riata.fit(X, y).lam == result.at("1se").lam == within.max()
    assert riata.fit(X, y, select="min").lam == result.at("min").lam == result.lambdas[best]


def test_bic_finds_the_planted_terms():
    model = riata.fit(*simulate(rows=2000), select="bic", relax=True)
    assert list(model.terms) == ["x0", "x1", "x2"]
    assert model.cv is None
    assert model.lam == model.path.lambdas[model.criterion.values.argmin()]


def test_a_list_of_mixes_is_compared_on_the_same_folds():
    X, y = simulate()
    alone = {mix: riata.cv(X, y, l1_ratio=mix).mean_loss.min() for mix in (0.1, 0.9)}
    model = riata.fit(X, y, l1_ratio=[0.1, 0.9])
    assert model.cv.l1_ratio_losses == pytest.approx(alone)
    assert model.l1_ratio == min(alone, key=alone.get)
    assert_allclose(model.cv.at(0.123).coef, riata.fit(X, y, lam=0.123, l1_ratio=model.l1_ratio).coef, atol=1e-5)


def test_held_out_metrics_of_a_classifier():
    X, y = simulate("binomial")
    result = riata.cv(X, y, family="binomial", metric="error", held_out=True, n_lambdas=10)
    probability = result.held_out("min")
    assert result.held_out_loss("min", metric="auc") == pytest.approx(1 - metrics.roc_auc_score(y, probability))
    assert result.held_out_loss("min") == pytest.approx(2 * metrics.log_loss(y, probability))
    assert result.mean_loss.min() == pytest.approx(np.mean(result.held_out("min", kind="class") != y))


def test_groups_stay_whole_and_the_seed_decides_the_folds():
    X, y = simulate()
    groups = [f"patient {row // 4}" for row in range(len(y))]
    first, again, other = (riata.cv(X, y, groups=groups, folds=5, seed=seed).folds for seed in (1, 1, 2))
    assert_array_equal(np.ptp(first.reshape(-1, 4), axis=1), 0)
    assert_array_equal(first, again)
    assert (first != other).any()


def test_stability_finds_planted_terms_and_their_stand_ins():
    X, y = simulate(rows=400, columns=30)
    assert sorted(riata.stability(X, y).selected) == [0, 1, 2]
    X[:, 29] = X[:, 0] + np.random.default_rng(1).normal(scale=0.02, size=400)
    result = riata.stability(X, y, pairs=20, cutoff=0.9, max_terms=4)
    assert [other.column for other in result.stand_ins[0].others] == [29]
    assert result.stand_ins[0].group_frequency == 1
    assert result.false_selections == pytest.approx(4**2 / (0.8 * 30))
