"""The model file and the studio's page."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import HOUSES, command, simulate

import riata

X, y = simulate()
NAMES = list("abcdefgh")
MODELS = {
    "unnamed": lambda: riata.fit(X, y, l1_ratio=0.5, convention="mse", standardize=False),
    "named": lambda: riata.fit(X, y, feature_names=NAMES, relax=True),
    "off the path": lambda: riata.path(X, y).at(0.123),
    "text classes": lambda: riata.fit(X, np.where(y > 0, "a", "b"), family="binomial", event="a", lam=0.05),
    "boolean classes": lambda: riata.fit(X, y > 0, family="binomial", lam=0.05),
    "integer classes": lambda: riata.fit(X, 7 * (y > 0), family="binomial", lam=0.05),
    "table": lambda: riata.fit(pd.DataFrame(X, columns=NAMES), np.exp(y), log_target=True),
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_survives_its_file_and_the_command_predicts_from_it(kind, tmp_path):
    model, first, second = MODELS[kind](), tmp_path / "first.json", tmp_path / "second.json"
    model.save(first)
    loaded = riata.load(first)
    loaded.save(second)
    assert first.read_text() == second.read_text()
    assert (loaded.terms, loaded.lam, loaded.gap, loaded.l1_ratio) == (
        model.terms,
        model.lam,
        model.gap,
        model.l1_ratio,
    )
    assert repr(loaded.classes) == repr(model.classes)
    assert "(intercept)" in repr(loaded)
    assert_array_equal(loaded.predict(X), model.predict(X))

    frame = pd.DataFrame(X, columns=NAMES)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    printed = command("predict", first, tmp_path / "rows.csv").split()[1:]
    assert_allclose(np.array(printed, float), model.predict(X))
    assert_allclose(loaded.predict(frame), model.predict(X))


def test_a_model_of_named_arrays_predicts_frames_by_name():
    exposure = np.linspace(1, 2, len(y))
    model = riata.fit(*simulate("poisson"), family="poisson", exposure=exposure, feature_names=NAMES, lam=0.1)
    frame, expected = pd.DataFrame(X, columns=NAMES).iloc[:, ::-1], model.predict(X, exposure=exposure)
    assert_allclose(model.predict(frame, exposure=exposure), expected)
    assert_allclose(model.predict(frame.assign(known=np.log(exposure)), offset="known"), expected)
    with pytest.raises(ValueError, match="offset"):
        model.predict(frame)


def test_bad_files_and_unconverged_models_are_refused(tmp_path):
    file = tmp_path / "model.json"
    with pytest.warns(riata.ConvergenceWarning):
        model = riata.fit(X, y, lam=0.1, solver="subgradient", tol=1e-15)
    with pytest.raises(ValueError, match="has not converged"):
        model.save(file)
    with pytest.raises(OSError, match="cannot be read"):
        riata.load(file)
    riata.fit(X, y).save(file)
    with pytest.raises(ValueError, match="needs the training data"):
        riata.load(file).explain()
    file.write_text(file.read_text()[:-20])
    with pytest.raises(ValueError, match="damaged"):
        riata.load(file)


def test_the_studio_opens_at_the_fit_and_shows_in_a_notebook(tmp_path):
    page = riata.studio(HOUSES, "price", log_target=True, drop=["garden"], pairs=5)
    assert page.model.terms == riata.fit(HOUSES, "price", log_target=True, drop=["garden"]).terms
    assert "log_target=True, drop=[" in page.html
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_bytes().decode() == page.html
    assert html.unescape(re.search('srcdoc="([^"]*)"></iframe>$', page._repr_html_())[1]) == page.html


def test_the_studio_keeps_rows_out_of_its_call():
    page = riata.studio(X[:20], y[:20], weights=[1, 2] * 10, folds=3, pairs=5)
    assert "riata.fit(X, y, weights=weights" in page.html
