"""Reading the model file."""

from os import PathLike
from typing import Any

import numpy as np

from . import _core
from ._model import Model
from ._path import Path
from ._schema import Schema


def load(path: str | PathLike[str]) -> Model:
    """Read a model that `Model.save` or `riata fit -o` wrote. It predicts, but has no path or cross-validation."""
    return restore(_core.load_model(path))


def restore(found: dict[str, Any]) -> Model:
    models, rows, penalty = found["models"], found["rows"], found["penalty"]
    if found["encoding"] is not None:
        schema = Schema.of_table(found["encoding"], rows, penalty)
    else:
        classes = np.array(found["classes"]) if found["classes"] else None
        schema = Schema(models["n_features"], found["names"], classes, rows, penalty, log_target=found["log_target"])
    model = Path(models | {"l1_ratio": found["l1_ratio"], "lambda_max": None, "scales": None}, schema, None)[0]
    model.path = None
    return model
