"""Races riata.spark.LassoCV against Spark ML's CrossValidator over LinearRegression: same rows, folds and lambdas.

Run it as `python bench/spark.py`. It starts two executor processes of one core each, on the loopback address.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pyspark
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.functions import array_to_vector
from pyspark.ml.regression import LinearRegression
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from riata.spark import LassoCV

T = TypeVar("T")

LAMBDAS = np.geomspace(1, 0.001, 20).tolist()


def start_cluster() -> SparkSession:
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        SPARK_HOME=os.path.dirname(pyspark.__file__),
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.executor.memory": "2g",
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
    }
    spark = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def simulate(spark: SparkSession, rows: int, features: int, folds: int) -> DataFrame:
    """Independent normal features, of which the first ten matter. The rows are cached before any clock starts."""
    values = sql.array(*(sql.randn(1000 * (seed + 1)) for seed in range(features))).alias("values")
    table = spark.range(rows, numPartitions=2).select(values, (sql.col("id") % folds).cast("int").alias("fold"))
    label = sum((table["values"][at] / (at + 1) for at in range(min(10, features))), sql.randn(0))
    frame = table.select(array_to_vector(table["values"]).alias("features"), label.alias("label"), "fold").cache()
    frame.count()
    return frame


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--features", type=int, default=50)
    parser.add_argument("--folds", type=int, default=3, help="the default is CrossValidator's")
    parser.add_argument("--more-rows", type=int, default=1_000_000, help="for riata alone, to measure its rate")
    args = parser.parse_args()

    with start_cluster() as spark:
        frame = simulate(spark, args.rows, args.features, args.folds)
        ours = LassoCV(regParams=LAMBDAS, numFolds=args.folds, foldCol="fold", select="min")
        regression, evaluator = LinearRegression(elasticNetParam=1.0), RegressionEvaluator(metricName="mse")
        grid = ParamGridBuilder().addGrid(regression.regParam, LAMBDAS).build()
        theirs = CrossValidator(
            estimator=regression,
            estimatorParamMaps=grid,
            evaluator=evaluator,
            numFolds=args.folds,
            foldCol="fold",
            parallelism=2,
        )

        # Each side's first call starts workers and loads classes.
        first_time, model = timed(lambda: ours.fit(frame))
        evaluator.evaluate(regression.fit(frame, grid[0]).transform(frame))
        their_time, their_model = timed(lambda: theirs.fit(frame))
        our_time = np.median([timed(lambda: ours.fit(frame))[0] for _ in range(3)])
        losses = np.abs(model.model.cv.mean_loss / their_model.avgMetrics - 1).max()
        coefficients = np.abs(model.coefficients.toArray() - their_model.bestModel.coefficients.toArray()).max()
        print(f"Spark {spark.version}: {args.rows} rows, {args.features} features, {args.folds} folds, 20 lambdas")
        print(f"CrossValidator {their_time:.1f} s, LassoCV {our_time:.2f} s (its first call {first_time:.2f} s)")
        print(f"ratio {their_time / our_time:.1f}")
        print(f"largest differences: held-out loss {losses:.1e} (relative), coefficient {coefficients:.1e}", flush=True)

        frame.unpersist()
        frame = simulate(spark, args.more_rows, args.features, args.folds)
        long_time = np.median([timed(lambda: ours.fit(frame))[0] for _ in range(3)])
        print(f"LassoCV on {args.more_rows} rows {long_time:.2f} s: {args.more_rows / long_time / 2:.0f} rows/s a core")


if __name__ == "__main__":
    main()
