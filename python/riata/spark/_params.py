"""The parameters, by Spark's names, and the columns that they name."""

from collections.abc import Callable
from typing import Any, Self

from pyspark.ml.linalg import VectorUDT
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasFeaturesCol, HasPredictionCol
from pyspark.sql import Column, DataFrame
from pyspark.sql.functions import unwrap_udt
from pyspark.sql.types import BooleanType, NumericType


def param(name: str, about: str, convert: Callable[[Any], Any]) -> Param[Any]:
    return Param(Params._dummy(), name, about, convert)


class PredictionParams(HasFeaturesCol, HasPredictionCol):
    """What estimators and models both have."""

    offsetCol = param("offsetCol", "column of known parts of the linear predictor.", TypeConverters.toString)

    def setParams(self, **params: Any) -> Self:
        """Set parameters by name. `None` leaves one as it is."""
        for name in params:
            if not self.hasParam(name):
                raise TypeError(f"{type(self).__name__} has no parameter {name!r}")
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Spark's getter and setter for each parameter, such as `getFamily` and `setRegParam`."""
        verb, parameter = name[:3], name[3:4].lower() + name[4:]
        if verb not in ("get", "set") or not isinstance(getattr(type(self), parameter, None), Param):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if verb == "get":
            return lambda: self.getOrDefault(parameter)
        return lambda value: self.setParams(**{parameter: value})

    def _value(self, name: str) -> Any:
        return self.getOrDefault(name) if self.hasParam(name) and self.isDefined(name) else None

    def _inputs(self, dataset: DataFrame, **numbers: str) -> dict[str, Column]:
        """The features as "x", and under the given names the columns of those parameters that are set."""
        vectors = self._column(dataset, "featuresCol", VectorUDT, "vectors, as VectorAssembler makes them")
        return {"x": unwrap_udt(vectors)} | {
            name: self._column(dataset, parameter, (NumericType, BooleanType), "numbers").cast("double")
            for name, parameter in numbers.items()
            if self._value(parameter)
        }

    def _column(self, dataset: DataFrame, parameter: str, kinds: type | tuple[type, ...], what: str) -> Column:
        name = self._value(parameter)
        if name not in dataset.columns:
            raise ValueError(f"{parameter} names the column {name!r}, which is not among {dataset.columns}")
        kind = dataset.schema[name].dataType
        if not isinstance(kind, kinds):
            raise TypeError(f"{parameter} names the column {name!r}, which holds {kind.simpleString()}, not {what}")
        return dataset["`{}`".format(name.replace("`", "``"))]
