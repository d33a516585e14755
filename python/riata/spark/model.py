"""The fitted model. Saved pipelines name this module, so it keeps its name."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike

import pyarrow as pa
from pyspark.ml import Model as SparkModel
from pyspark.ml.linalg import DenseVector
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame
from pyspark.sql.functions import struct
from pyspark.sql.pandas.functions import arrow_udf

from .. import _core
from .._model import Model
from .._model_file import restore
from ._params import PredictionParams

_METADATA_KEY = "riataModel"


class LassoModel(SparkModel, PredictionParams, MLReadable["LassoModel"], MLWritable):
    """What `Lasso` and `LassoCV` fit. `transform` adds the predicted mean: for two classes, the probability of 1.

    Attributes
    ----------
    model : riata.Model
        With `lam`, `gap`, `terms` and, until it is saved and loaded, `path` and `cv`.
    """

    def __init__(self, model: Model) -> None:
        super().__init__()
        encoding = model._schema.encoding
        if encoding is not None and not encoding.only_numbers:
            raise ValueError("model encodes text, gaps or products, so it cannot predict from vectors")
        self.model = model

    @property
    def coefficients(self) -> DenseVector:
        """In the units of the features."""
        return DenseVector(self.model.coef)

    @property
    def intercept(self) -> float:
        return self.model.intercept

    @property
    def numFeatures(self) -> int:
        return len(self.model.coef)

    def export(self, path: str | PathLike[str]) -> None:
        """Write the ordinary model file on the driver, for `riata.load` and `riata predict`."""
        self.model.save(path)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        if self.getPredictionCol() in dataset.columns:
            raise ValueError(f"predictionCol names the column {self.getPredictionCol()!r}, which exists already")
        inputs = self._inputs(dataset, offset="offsetCol")
        if self.model.needs_offset and "offset" not in inputs:
            raise ValueError("offsetCol is needed to predict, because the model was fitted with an offset")
        bare = replace(self.model, path=None, cv=None, criterion=None, _problem=None)

        def predict(rows: pa.Array) -> pa.Array:
            linear = _core.predict_vectors(bare, pa.RecordBatch.from_struct_array(rows))
            return pa.array(bare._from_linear(linear, "mean"))

        columns = struct(*(column.alias(name) for name, column in inputs.items()))
        # Spark reads the kind of function from its annotations, though its own stubs ask for it as an argument.
        prediction = arrow_udf(predict, "double")(columns)  # type: ignore[call-overload]
        return dataset.withColumn(self.getPredictionCol(), prediction)

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader[LassoModel]:
        return _Reader()


class _Writer(MLWriter):
    def __init__(self, instance: LassoModel) -> None:
        super().__init__()
        # This can refuse, which it must do before `overwrite` has removed an earlier model.
        self._text = _core.model_text(instance.model)
        self._instance = instance

    def saveImpl(self, path: str) -> None:
        DefaultParamsWriter.saveMetadata(self._instance, path, self.sparkSession, {_METADATA_KEY: self._text})


class _Reader(MLReader[LassoModel]):
    def load(self, path: str) -> LassoModel:
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession)
        if _METADATA_KEY not in metadata:
            raise ValueError(f"{path} holds a {metadata['class']}, not a LassoModel")
        instance = LassoModel(restore(_core.model_from_text(metadata[_METADATA_KEY], path)))
        instance._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(instance, metadata)
        return instance
