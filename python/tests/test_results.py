"""Results pickle, print and plot."""

import pickle
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from problems import simulate

import riata

X, y = simulate()
NAMES = ["<b>&$_$", *"bcdefgh"]
RESULTS = {
    "deviance explained": lambda: riata.fit(X, y, feature_names=NAMES),
    "100 lambdas": lambda: riata.path(X, y, feature_names=NAMES),
    "standard error": lambda: riata.cv(X, y, feature_names=NAMES),
    "BIC": lambda: riata.fit(X, y, select="bic").criterion,
    "threshold": lambda: riata.fit(X, y, feature_names=NAMES).explain(),
    "false selections": lambda: riata.stability(X, y, feature_names=NAMES),
}


@pytest.mark.parametrize("phrase", RESULTS)
def test_text_and_html_say_the_same_and_survive_pickling(phrase):
    result = RESULTS[phrase]()
    assert phrase in repr(result)
    assert " ".join(ElementTree.fromstring(result._repr_html_()).itertext()).split() == repr(result).split()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_pickled_model_predicts_but_holds_no_training_rows():
    model = riata.fit(X, y)
    pickled = pickle.dumps(model)
    assert X[0].tobytes() not in pickled
    assert y[:4].tobytes() not in pickled
    loaded = pickle.loads(pickled)
    assert_array_equal(loaded.predict(X), model.predict(X))
    assert_array_equal(loaded.cv.at("min").coef, model.cv.at("min").coef)
    with pytest.raises(ValueError, match="needs the training data"):
        loaded.cv.at(0.123)
    assert model.cv.at(0.123).converged


def test_a_pickled_path_still_solves():
    assert_allclose(pickle.loads(pickle.dumps(riata.path(X, y))).at(0.123).coef, riata.fit(X, y, lam=0.123).coef)


def test_two_values_suggest_the_binomial_family():
    assert "family='binomial'" in repr(riata.fit(X, y > 0))
    assert "The event is True" in repr(riata.fit(X, y > 0, family="binomial", lam=0.1))


def test_plots_draw_the_results_numbers():
    model = riata.fit(X, y, feature_names=NAMES)
    figure = Figure()
    path, curve, bars, frequencies = figure.subplots(4)
    drawn = {
        text.get_text(): line.get_ydata()
        for text, line in zip(model.path.plot(path).get_legend().texts, path.lines, strict=True)
    }
    assert_allclose(drawn["c"], model.path.coef.toarray()[:, 2] * X[:, 2].std())
    assert_array_equal(model.cv.plot(curve).lines[0].get_xydata().T, [model.cv.lambdas, model.cv.mean_loss])
    assert {bar.get_width() for bar in model.plot(bars).patches} == set(model.terms.values())
    stability = riata.stability(X, y)
    assert stability.plot(frequencies).patches[0].get_width() == stability.frequency.max()
    figure.draw_without_rendering()
