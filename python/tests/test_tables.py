"""Frames, streams and files give the command line's model."""

import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import HOUSES, command, simulate

import riata

FRAME = pd.read_csv(HOUSES, keep_default_na=False, na_values=["NA", ""])
FORMS = {
    "path": lambda: HOUSES,
    "paths": lambda: [str(HOUSES)],
    "pandas": lambda: FRAME,
    "objects": lambda: FRAME.astype(object),
    "nullable": lambda: FRAME.convert_dtypes(),
    "arrow-backed": lambda: FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda: FRAME.astype({"district": "category"}),
    "dict": lambda: FRAME.to_dict("list"),
    "polars": lambda: pl.read_csv(HOUSES, null_values="NA"),
    "polars categories": lambda: pl.from_pandas(FRAME).cast({"district": pl.Categorical}),
    "lazy": lambda: pl.scan_csv(HOUSES, null_values="NA"),
    "arrow": lambda: pa.table(FRAME),
    "stream": lambda: pa.table(FRAME).to_reader(max_chunksize=37),
}


def assert_same(model, expected):
    assert model.feature_names == expected.feature_names
    assert_allclose([model.intercept, *model.coef], [expected.intercept, *expected.coef], rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model_and_predictions(form):
    expected = riata.fit(HOUSES, "price", log_target=True)
    assert_same(riata.fit(FORMS[form](), "price", log_target=True), expected)
    assert_allclose(expected.predict(FORMS[form]()), expected.predict(HOUSES))
    assert np.median(np.abs(expected.predict(HOUSES) / FRAME.price - 1)) < 0.2


OPTIONS = {
    "--log-target --drop street_number,garden": {"log_target": True, "drop": ["street_number", "garden"]},
    "--features area,garden --interactions": {"features": ["area", "garden"], "interactions": True},
    "--features area --categorical age --relax": {"features": "area", "categorical": "age", "relax": True},
    "--unpenalized heating --nonnegative": {"unpenalized": ["heating"], "nonnegative": True},
    "--lower age=0 --upper area=9": {"lower": {"age": 0}, "upper": {"area": 9}},
    "--penalty-factors district=3 --l1-ratio 0.5,1": {"penalty_factors": {"district": 3}, "l1_ratio": [0.5, 1]},
    "--weights area --offset heated_area": {"weights": "area", "offset": "heated_area"},
    "--family poisson --exposure area --select bic": {"family": "poisson", "exposure": "area", "select": "bic"},
    "--groups street_number --folds 4 --seed 3": {"groups": "street_number", "folds": 4, "seed": 3},
    "--fold-column district --convention mse": {"folds": "district", "convention": "mse"},
    "--missing gas --no-standardize --lambda 90": {"missing": "gas", "standardize": False, "lam": 90},
}


@pytest.mark.parametrize("flags", OPTIONS)
def test_the_model_file_is_the_command_lines(flags, tmp_path):
    command("fit", HOUSES, "--target", "price", "-o", tmp_path / "theirs.json", *flags.split())
    for table in (HOUSES, FRAME):
        riata.fit(table, "price", **OPTIONS[flags]).save(tmp_path / "ours.json")
        assert (tmp_path / "ours.json").read_text() == (tmp_path / "theirs.json").read_text()


def test_reading_options_and_libsvm(tmp_path):
    (tmp_path / "odd.txt").write_text("title\n1,5|3\n2,5|5\n4,5|9\n")
    reading = {"delimiter": "|", "decimal": "comma", "header": False, "skip_rows": 1}
    model = riata.fit(tmp_path / "odd.txt", "2", lam=0, **reading)
    assert model.terms == pytest.approx({"1": 2})
    assert_allclose(model.predict(tmp_path / "odd.txt", **reading), [3, 5, 9])
    (tmp_path / "rows.svm").write_text("2 1:1\n4 1:2\n8 1:4\n")
    assert riata.fit(tmp_path / "rows.svm", lam=0).terms == pytest.approx({"1": 2})


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "stream"])
def test_columns_may_come_as_arrays(form):
    weights, folds = np.arange(400) % 3, np.arange(400) % 4
    expected = riata.fit(FRAME.assign(w=weights, f=folds), "price", weights="w", fold_column="f")
    assert_same(riata.fit(FORMS[form](), FRAME.price.tolist(), weights=weights, folds=folds, drop="price"), expected)


@pytest.mark.parametrize("form", ["pandas", "polars"])
def test_a_series_of_the_frame_is_no_predictor(form):
    frame = FORMS[form]()
    assert_same(riata.fit(frame, frame["price"]), riata.fit(frame, "price"))


def test_a_frame_of_numbers_is_its_matrix():
    X, y = simulate()
    model = riata.fit(pd.DataFrame(np.c_[X, y]), 8, unpenalized=[7])
    assert model.feature_names == list("01234567")
    assert_allclose(model.coef, riata.fit(X, y, unpenalized=[7]).coef)
    assert_allclose(model.predict(X), model.predict(pd.DataFrame(X).iloc[:, ::-1]))


def test_several_header_rows_are_joined():
    frame = pd.DataFrame({("size", "m2"): [1, 2, 4], ("price", ""): [2, 4, 8]})
    assert riata.fit(frame, ("price", ""), lam=0).terms == pytest.approx({"size.m2": 2})


def test_an_index_is_used_only_when_it_is_named_in_the_call():
    indexed = FRAME.set_index(["district", "price"])
    assert_same(riata.fit(indexed, "price"), riata.fit(FRAME, "price", drop="district"))
    model = riata.fit(indexed, "price", categorical="district")
    assert "district=Centre" in model.feature_names
    assert_array_equal(model.predict(indexed), model.predict(FRAME))


def test_objects_are_read_as_a_files_cells_are():
    day = datetime.date(2024, 1, 1)
    frame = pd.DataFrame(
        {
            "number": [1, "2", 3.5, decimal.Decimal("4"), None, pd.NA],
            "label": ["a", 1, "a", "None", np.nan, "b"],
            "flag": [True, False] * 3,
            "day": [day + datetime.timedelta(days) for days in range(6)],
            "nested": [[1]] * 6,
            "y": [1, 3, 2, 6, 4, 5],
        }
    )
    names = riata.fit(frame, "y", lam=0.1, drop="nested", categorical="label").feature_names
    levels = ["label=1", "label=None", "label=a", "label=b", "label=(missing)"]
    assert names == ["number", "number=(missing)", *levels, "flag=true", "day"]


def test_times_agree_between_libraries():
    when = pd.Series(pd.date_range("2024-03-30", periods=6, freq="11h", tz="Europe/Zurich")).mask(
        lambda t: t.index == 2
    )
    frame = pd.DataFrame({"when": when, "long": when - when[0], "empty": None, "y": [1, 3, 2, 6, 4, 5]})
    for other in (pa.table(frame), pl.from_pandas(frame).with_columns(empty=None)):
        assert_same(riata.fit(frame, "y", lam=0.1, l1_ratio=0.5), riata.fit(other, "y", lam=0.1, l1_ratio=0.5))


@pytest.mark.parametrize("kind", [pl.Object, pl.Int128])
def test_polars_types_that_arrow_lacks_keep_their_values(kind):
    frame = pl.DataFrame({"x": pl.Series([1, 2, 4], dtype=kind), "y": [2, 4, 8]})
    assert riata.fit(frame, "y", lam=0).terms == pytest.approx({"x": 2})


@pytest.mark.parametrize("classes", [(False, True), (0, 1), ("cheap", "dear")])
def test_classes_keep_their_type(classes):
    frame = FRAME.assign(price=np.array(classes)[1 * (FRAME.price > FRAME.price.median())])
    model = riata.fit(frame, "price", family="binomial", event=classes[0], lam=0.02)
    assert repr(model.classes.tolist()) == repr([classes[1], classes[0]])
    assert (model.predict(frame, kind="class") == frame.price).mean() > 0.8


def test_results_answer_the_same_questions_as_for_arrays():
    bounded = {"log_target": True, "upper": {"area": 0.001}}
    result = riata.cv(FRAME, "price", held_out=True, **bounded)
    assert_same(result.at(0.0123), riata.fit(FRAME, "price", lam=0.0123, **bounded))
    assert_allclose(np.mean(np.log(result.held_out("min") / FRAME.price) ** 2), result.mean_loss.min())
    assert_allclose(result.at("min").explain().result, result.at("min").coef, atol=1e-6)
    assert_allclose(riata.path(FRAME, "price", **bounded).lambdas[:5], result.lambdas[:5])
    assert_array_equal(pickle.loads(pickle.dumps(result)).at("min").predict(FRAME), result.at("min").predict(FRAME))
    stable = riata.stability(FRAME, "price", log_target=True)
    assert "area" in [stable.feature_names[at] for at in stable.selected]
    assert '"id"' in repr(result.at("min"))


@pytest.mark.parametrize(("target", "family"), [("price", "gaussian"), ("garden", "binomial")])
def test_a_streamed_table_gives_the_model_in_memory(target, family):
    options = {"family": family, "n_lambdas": 10, "min_ratio": 0.05, "folds": 3, "tol": 1e-10}
    streamed = riata.fit(FORMS["stream"](), target, stream=True, **options)
    held = riata.fit(FRAME, target, **options)
    assert streamed.notes != held.notes
    assert_allclose(streamed.cv.mean_loss, held.cv.mean_loss, rtol=1e-5)
    between = held.path.lambdas[5:7].mean()
    assert_allclose(streamed.path.at(between).predict(FRAME), held.path.at(between).predict(FRAME), rtol=1e-4)
    assert_allclose(streamed.explain().result, held.explain().result, rtol=1e-4, atol=1e-7)


def test_prediction_goes_by_name_and_warns_of_the_unfamiliar():
    model = riata.fit(FRAME, "price", features=["area", "district", "heating"], offset="heated_area", lam=100)
    rows = FRAME[["heated_area", "heating", "district", "area"]][:3]
    assert_array_equal(model.predict(rows), model.predict(FRAME)[:3])
    assert_allclose(model.predict(rows, offset=rows.heated_area + 5), model.predict(rows) + 5)
    assert_allclose(model.predict(rows.iloc[0].to_dict()), model.predict(rows)[:1])
    assert model.predict(rows[:0]).shape == (0,)
    with pytest.warns(riata.UnfamiliarDataWarning, match="Atlantis"):
        model.predict(rows.assign(district="Atlantis"))
    with pytest.raises(ValueError, match='no column "area"'):
        model.predict(rows.drop(columns="area"))
    with pytest.raises(TypeError, match="X must be a table"):
        model.predict(np.zeros((1, len(model.coef))))


def failing_stream():
    def batches():
        yield from pa.table(FRAME).to_batches()
        raise RuntimeError("the database went away")

    return pa.RecordBatchReader.from_batches(pa.table(FRAME).schema, batches())


BAD_CALLS = [
    ({"y": "prize"}, ValueError, 'Did you mean "price"'),
    ({"y": None}, TypeError, "y is needed"),
    ({"y": [1, 2]}, ValueError, "y has 2 values for 400 rows"),
    ({"X": FORMS["stream"], "y": np.ones(401)}, ValueError, "y has 401 values"),
    ({"X": FORMS["stream"], "y": np.ones(399)}, ValueError, "y has 399 values"),
    ({"X": failing_stream}, ValueError, "the database went away"),
    ({"y": FRAME.price[::-1]}, ValueError, "y has the index of X in another order"),
    ({"X": HOUSES, "y": FRAME.price}, TypeError, "y must be a column's name"),
    ({"X": "no-such-file.csv"}, OSError, "no-such-file.csv"),
    ({"X": FRAME[:0]}, ValueError, "no rows"),
    ({"X": pd.DataFrame()}, ValueError, "X has no columns"),
    ({"X": {"a": [1, 2], "price": [1]}}, ValueError, "price has 1 values for 2 rows"),
    ({"X": FRAME.rename(columns={"age": "area"})}, ValueError, 'two columns are named "area"'),
    ({"X": FRAME.assign(area=["1O5", *FRAME.area[1:]])}, ValueError, "1O5.*categorical="),
    ({"X": FRAME.assign(area=[np.inf, *FRAME.area[1:]])}, ValueError, "area.*inf"),
    ({"X": FRAME.assign(tags=[["a"]] * 400)}, ValueError, "tags.*drop="),
    ({"X": np.ones((3, 2))}, TypeError, "y names the column 'price'"),
    ({"X": np.ones((3, 2)), "y": [1, 2, 3], "drop": [0]}, ValueError, "drop needs X to be a table"),
    ({"lower": {"aera": 0}}, ValueError, 'lower=.*Did you mean "area"'),
    ({"lower": [0, 0]}, ValueError, "lower has 2 values"),
    ({"features": []}, ValueError, "features must name"),
    ({"log_target": "yes"}, TypeError, "log_target must be True or False"),
    ({"delimiter": ";"}, ValueError, "delimiter is for reading a file"),
    ({"X": HOUSES, "decimal": "dash"}, ValueError, "decimal= takes point or comma"),
    ({"feature_names": ["a"]}, ValueError, "feature_names is for an array"),
    ({"held_out": True, "stream": True}, ValueError, "stream=True cannot be met"),
]


@pytest.mark.parametrize(("changes", "error", "message"), BAD_CALLS, ids=[call[2] for call in BAD_CALLS])
def test_bad_input_is_named(changes, error, message):
    call = {"X": FRAME, "y": "price", "lam": 100, **changes}
    with pytest.raises(error, match=message):
        riata.fit(**call | {"X": call["X"]() if callable(call["X"]) else call["X"]})
