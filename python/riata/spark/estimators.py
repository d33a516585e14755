"""The estimators. Saved pipelines name this module, so it keeps its name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pyspark import StorageLevel
from pyspark.ml import Estimator
from pyspark.ml.param import TypeConverters
from pyspark.ml.param.shared import (
    HasAggregationDepth,
    HasElasticNetParam,
    HasFitIntercept,
    HasLabelCol,
    HasRegParam,
    HasSeed,
    HasStandardization,
    HasTol,
    HasWeightCol,
)
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from .. import _core
from .._choice import chosen_model
from .._inputs import Moments
from .._problem import Problem, given_options
from .._schema import Schema, penalty_of
from ._params import PredictionParams, param
from ._passes import Folding, Summary, summarise, tally
from .model import LassoModel

# Folds whose sizes vary this many times more than chance allows hold about as many copies of each distinct row.
_MOST_COPIES = 20


class _Estimator(
    Estimator[LassoModel],
    PredictionParams,
    HasLabelCol,
    HasWeightCol,
    HasElasticNetParam,
    HasFitIntercept,
    HasStandardization,
    HasTol,
    HasAggregationDepth,
    DefaultParamsReadable[Any],
    DefaultParamsWritable,
):
    family = param("family", "gaussian, binomial (labels 0 and 1) or poisson.", TypeConverters.toString)

    # riata's name for each parameter.
    _OPTIONS: ClassVar = {
        "family": "family",
        "elasticNetParam": "l1_ratio",
        "fitIntercept": "fit_intercept",
        "standardization": "standardize",
        "tol": "tol",
        "regParams": "lambdas",
        "numLambdas": "n_lambdas",
        "minRatio": "min_ratio",
        "numFolds": "folds",
        "select": "select",
    }

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self._setDefault(family="gaussian", elasticNetParam=1.0, tol=1e-6)
        self.setParams(**params)

    def _fit(self, dataset: DataFrame) -> LassoModel:
        keywords: Any = {ours: self._value(theirs) for theirs, ours in self._OPTIONS.items()}
        options = given_options(keywords, lam=self._value("regParam"))
        _core.check_spark_options(options)
        depth = self.getAggregationDepth()
        if depth < 1:
            raise ValueError(f"aggregationDepth must be at least 1, not {depth}")
        folding = Folding(self._value("numFolds") or 1, (self._value("seed") or 0) % 2**64)
        inputs = self._inputs(dataset, y="labelCol", weights="weightCol", offset="offsetCol", fold="foldCol")
        rows = dataset.select([column.alias(name) for name, column in inputs.items()])

        with _cached(rows, options["family"] != "gaussian" and dataset.storageLevel == StorageLevel.NONE):
            summary = summarise(rows, folding, depth)
            if "fold" not in inputs:
                _warn_of_copies(summary)
            names = _feature_names(dataset, self.getFeaturesCol(), summary.columns)
            classes = np.array([0.0, 1.0]) if options["family"] == "binomial" else None
            schema = Schema(summary.columns, names, classes, int(summary.fold_rows.sum()), penalty_of(options))
            moments = Moments(summary.numbers, partial(tally, rows, folding, depth, summary.columns))
            model = LassoModel(chosen_model(_core.fit(moments, options), Problem(moments, options, schema)))
        return self._copyValues(model)


class Lasso(_Estimator, HasRegParam):
    """A standardised lasso at the lambda `regParam`, which is 0 by default, as in Spark.

    It also takes `featuresCol`, `labelCol`, `weightCol`, `offsetCol`, `predictionCol`, `family`, `elasticNetParam`,
    `fitIntercept`, `standardization`, `tol` and `aggregationDepth`. `explainParams()` describes them.
    """

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._setDefault(regParam=0.0)


class LassoCV(_Estimator, HasSeed):
    """As `Lasso`, with lambda chosen by cross-validation. For squared error that takes one pass over the rows.

    In place of `regParam` it takes `regParams`, `numLambdas`, `minRatio`, `numFolds`, `foldCol`, `seed` and `select`.
    """

    regParams = param("regParams", "the lambdas to choose from, in place of a grid.", TypeConverters.toListFloat)
    numLambdas = param("numLambdas", "the size of the automatic grid.", TypeConverters.toInt)
    minRatio = param("minRatio", "the automatic grid's last lambda over its first.", TypeConverters.toFloat)
    numFolds = param("numFolds", "the number of folds.", TypeConverters.toInt)
    foldCol = param("foldCol", "column of folds, from 0 to numFolds - 1.", TypeConverters.toString)
    select = param("select", "how lambda is chosen: 1se, min, aic or bic.", TypeConverters.toString)

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._setDefault(numLambdas=100, numFolds=10, select="1se", seed=0)


@contextmanager
def _cached(rows: DataFrame, wanted: bool) -> Iterator[None]:
    """Many passes must see the same rows, and should not compute them anew each time."""
    if wanted:
        rows.persist()
    try:
        yield
    finally:
        if wanted:
            rows.unpersist()


def _warn_of_copies(summary: Summary) -> None:
    counts = summary.fold_rows
    if len(counts) > 1 and counts.var(ddof=1) > _MOST_COPIES * counts.mean():
        message = "many rows are identical, and identical rows share a fold, which biases cross-validation: set foldCol"
        warnings.warn(message, stacklevel=4)


def _feature_names(dataset: DataFrame, column: str, count: int) -> list[str] | None:
    """The names that VectorAssembler leaves in a column's metadata, if each feature has one of its own."""
    groups = dataset.schema[column].metadata.get("ml_attr", {}).get("attrs", {}).values()
    known = {attribute.get("idx"): attribute.get("name") for group in groups for attribute in group}
    names: list[Any] = [known.get(at) for at in range(count)]
    return names if all(names) and len(set(names)) == count else None
