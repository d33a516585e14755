"""Estimators for `pyspark.ml`. Executors reduce their rows to moments, and the driver solves."""

from importlib.util import find_spec

if not all(map(find_spec, ["pyspark", "pyarrow", "pandas"])):
    raise ImportError("riata.spark needs pyspark, pyarrow and pandas: pip install 'riata[spark]'")

from .estimators import Lasso, LassoCV
from .model import LassoModel

__all__ = ["Lasso", "LassoCV", "LassoModel"]
