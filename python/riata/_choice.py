"""A fit's model, with what it was chosen from."""

from typing import Any

import numpy as np

from ._criterion import Criterion
from ._cross_validation import CrossValidation
from ._model import Model
from ._path import Path
from ._problem import AnyProblem, warn_unless


def chosen_model(found: dict[str, Any], problem: AnyProblem) -> Model:
    chosen_from: Path | CrossValidation | Criterion
    if "cv" in found:
        chosen_from = CrossValidation(found["cv"], problem)
    elif "criterion" in found:
        chosen_from = Criterion(found["criterion"], problem)
    else:
        chosen_from = Path(found["path"], problem.schema, problem)
    warn_unless(bool(np.all(chosen_from.converged)), stacklevel=4)
    return chosen_from[found["index"]]
