"""The two classes of a binomial outcome."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._inputs import Vector, as_present, distinct


def encode_classes(y: Any, event: object) -> tuple[Vector, NDArray[Any]]:
    """1 for each row with the event and 0 for the others, and the two classes, the event last."""
    labels = as_present("y", y)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError(f"y, row {np.isinf(labels).argmax()}: infinity cannot be used as a class")
    classes = distinct("y", _few_with_every_class(labels))[0]
    if len(classes) != 2:
        shown = ", ".join(map(repr, classes[:5].tolist())) + (", ..." if len(classes) > 5 else "")
        count = "only one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise ValueError(f"y has {count} ({shown}), but the binomial family needs exactly two")
    if event is not None:
        if event not in classes.tolist():
            raise ValueError(f"event must be one of the classes of y, {classes.tolist()}, not {event!r}")
        classes = classes[::-1] if event == classes[0] else classes
    return (labels == classes[1]).astype(np.float64), classes


def _few_with_every_class(labels: NDArray[Any]) -> NDArray[Any]:
    """Spares the sorting of a long column that has two classes, as it should."""
    others = labels[labels != labels[:1]]
    return np.concatenate([labels[:1], others[:1], others[others != others[:1]]])
