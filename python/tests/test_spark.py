"""The Spark estimators, on a cluster of two executor processes that is bound to the loopback address."""

import os
import sys

import numpy as np
import pyspark
import pytest
from numpy.testing import assert_allclose
from problems import simulate
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

import riata
from riata.spark import Lasso, LassoCV

# Spark leaves its sockets for the garbage collector to close, and warns of pandas 3, which these passes do not use.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning",
    "ignore:PySpark does not yet fully support pandas",
    "ignore::pytest.PytestUnraisableExceptionWarning",
)

ROWS = 300
X, y = simulate(rows=ROWS, columns=5)
X[np.abs(X) < 0.5] = 0
X[:, 4] += 1e8
OUTCOMES = {"gaussian": y, "binomial": 1.0 * (y > 0), "poisson": np.floor(np.exp(y / 2))}
WEIGHTS, OFFSET, FOLDS = np.arange(ROWS) % 4.0, np.sin(np.arange(ROWS)) / 5, np.arange(ROWS) % 3
LAMBDAS = [0.3, 0.1, 0.03]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_HOME": os.path.dirname(pyspark.__file__),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_DIRS": str(tmp_path_factory.mktemp("spark")),
        "PYSPARK_PYTHON": sys.executable,
    }
    # The JVM's optimising compiler costs more time than it saves in so short a run.
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.locality.wait": "0",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "64",
        "spark.driver.extraJavaOptions": quick,
        "spark.executor.extraJavaOptions": quick,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
            yield session


def sparse(row):
    return Vectors.sparse(len(row), np.flatnonzero(row), row[row != 0])


@pytest.fixture(scope="module")
def frame(spark):
    numbers = np.column_stack([*OUTCOMES.values(), WEIGHTS, OFFSET, FOLDS, X]).tolist()
    rows = [
        (Vectors.dense(x), sparse(x) if x[0] > 0 else Vectors.dense(x), *rest)
        for x, rest in zip(X, numbers, strict=True)
    ]
    return spark.createDataFrame(rows, ["features", "mixed", *OUTCOMES, "w", "o", "fold", *"abcde"]).cache()


def predictions(model, frame):
    return [row.prediction for row in model.transform(frame).select("prediction").collect()]


def test_there_are_two_executors(spark):
    assert len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) == 1 + 2


@pytest.mark.parametrize("family", OUTCOMES)
def test_cross_validation_is_that_of_the_rows_in_memory(frame, family):
    columns = {"featuresCol": "mixed", "labelCol": family, "weightCol": "w", "offsetCol": "o", "foldCol": "fold"}
    found = LassoCV(family=family, numFolds=3, regParams=LAMBDAS, **columns).setElasticNetParam(0.7).fit(frame)
    rows = {"weights": WEIGHTS, "offset": OFFSET, "folds": FOLDS}
    expected = riata.fit(X, OUTCOMES[family], family=family, lambdas=LAMBDAS, l1_ratio=0.7, **rows)
    assert found.model.lam == expected.lam
    assert_allclose(found.model.cv.mean_loss, expected.cv.mean_loss, rtol=1e-4)
    assert_allclose(found.coefficients.toArray(), expected.coef, atol=1e-4)
    assert_allclose(predictions(found, frame), expected.predict(X, offset=OFFSET), atol=1e-3)


def test_one_pass_whatever_the_partitions_storage_and_retries(spark, frame):
    seen = spark.sparkContext.accumulator(0)

    def fail_once(batches):
        for batch in batches:
            seen.add(batch.num_rows)
            yield batch
            if pyspark.TaskContext.get().attemptNumber() == 0:
                raise RuntimeError("this task is meant to be tried again")

    estimator = LassoCV(labelCol="gaussian", numLambdas=20)
    expected = estimator.fit(frame).model
    # Three values in seven partitions leave some empty, and seven are enough to be merged in two levels.
    shuffled = frame.select(sql.col("mixed").alias("features"), "gaussian", "fold").repartition(7, "fold")
    found = estimator.fit(shuffled.mapInArrow(fail_once, shuffled.schema)).model
    assert seen.value == ROWS
    assert_allclose(found.cv.fold_losses, expected.cv.fold_losses, rtol=1e-7)
    assert_allclose(found.coef, expected.coef, rtol=1e-7)
    assert_allclose(found.path.at(0.123).coef, riata.fit(X, y, lam=0.123).coef, atol=1e-7)
    assert not np.allclose(estimator.setSeed(1).fit(frame).model.cv.fold_losses, expected.cv.fold_losses)


def test_a_pipeline_saves_loads_and_exports(frame, tmp_path):
    lasso = Lasso(featuresCol="assembled", labelCol="gaussian", regParam=0.1)
    lasso.save(str(tmp_path / "estimator"))
    stages = [VectorAssembler(inputCols=list("abcde"), outputCol="assembled"), Lasso.load(str(tmp_path / "estimator"))]
    Pipeline(stages=stages).fit(frame).save(str(tmp_path / "fitted"))
    loaded, expected = (
        PipelineModel.load(str(tmp_path / "fitted")),
        riata.fit(X, y, lam=0.1, feature_names=list("abcde")),
    )
    assert_allclose(predictions(loaded, frame), expected.predict(X), atol=1e-6)
    loaded.stages[1].export(tmp_path / "model.json")
    assert riata.load(tmp_path / "model.json").terms == pytest.approx(expected.terms)


ONE = Vectors.dense(1.0)
BAD_ROWS = {
    "featuresCol has nulls": [(ONE, 1.0), (None, 2.0)],
    "labelCol has nulls": [(ONE, 1.0), (ONE, None)],
    "featuresCol contains NaN at some row, feature 0": [(Vectors.dense(np.nan), 1.0)],
    "featuresCol has vectors of size": [(ONE, 1.0), (Vectors.dense(1.0, 2.0), 2.0)],
    "featuresCol has 1000000 features, and the limit is": [(Vectors.sparse(10**6, [], []), 1.0)],
    "no rows": [],
}


@pytest.mark.parametrize("message", BAD_ROWS)
def test_bad_rows_are_named(spark, message):
    schema = StructType().add("features", VectorUDT()).add("label", "double")
    with pytest.raises(ValueError, match=message):
        Lasso().fit(spark.createDataFrame(spark.sparkContext.parallelize(BAD_ROWS[message], 2), schema))


BAD_PARAMS = [
    ({"elasticNetParam": 2}, ValueError, "elasticNetParam must be between 0 and 1"),
    ({"numFolds": 1}, ValueError, "numFolds must be at least 2"),
    ({"family": "gamma"}, ValueError, "family must be one of"),
    ({"regParam": 1}, TypeError, "LassoCV has no parameter 'regParam'"),
    ({"weightCol": "absent"}, ValueError, "weightCol names the column 'absent'"),
    ({"featuresCol": "a"}, TypeError, "featuresCol .* holds double, not vectors"),
    ({"foldCol": "fold", "numFolds": 2}, ValueError, "foldCol has 2, but numFolds allows 0 to 1"),
    ({"family": "binomial"}, ValueError, "labelCol"),
]


@pytest.mark.parametrize(("params", "error", "message"), BAD_PARAMS, ids=[case[2] for case in BAD_PARAMS])
def test_bad_parameters_are_named(frame, params, error, message):
    with pytest.raises(error, match=message):
        LassoCV(labelCol="gaussian", **params).fit(frame)


def test_identical_rows_are_warned_of(spark):
    rows = spark.range(4000).select((sql.col("id") % 2).alias("x"), (sql.col("id") % 7).alias("label"))
    with pytest.warns(UserWarning, match="set foldCol"):
        LassoCV().fit(VectorAssembler(inputCols=["x"], outputCol="features").transform(rows))
