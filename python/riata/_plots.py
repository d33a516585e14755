"""Pictures of results. This is the one module that needs matplotlib."""

from collections.abc import Sequence

import numpy as np

from ._cross_validation import CrossValidation
from ._inputs import Vector
from ._path import Path

try:
    from matplotlib.axes import Axes
except ImportError as error:
    raise ImportError("plots need matplotlib: pip install matplotlib") from error

NAMED_TERMS = 10
DRAWN_TERMS = 500


def plot_path(path: Path, ax: Axes | None) -> Axes:
    order = np.argsort(-path.lambdas)
    coef = path.coef[order]
    # Entries are stored a lambda at a time, so a column's first entry says when it enters.
    columns, first = np.unique(coef.indices, return_index=True)
    columns = columns[np.argsort(first)][:DRAWN_TERMS]
    effects = coef[:, columns].toarray() * path.scales[columns]
    ax = _lambda_axes(path.lambdas, ax)
    ax.plot(path.lambdas[order], effects[:, NAMED_TERMS:], color="lightgray", linewidth=0.7)
    named = ax.plot(path.lambdas[order], effects[:, :NAMED_TERMS])
    if len(columns):
        ax.legend(
            named,
            [_literal(path._schema.name(at)) for at in columns[:NAMED_TERMS]],
            fontsize="small",
            loc="lower left",
            ncols=2,
        )
    ax.set_ylabel("standardised coefficient")
    return ax


def plot_losses(cv: CrossValidation, ax: Axes | None) -> Axes:
    order = np.argsort(-cv.lambdas)
    lambdas, loss, error = cv.lambdas[order], cv.mean_loss[order], cv.std_error[order]
    ax = _lambda_axes(lambdas, ax)
    ax.plot(lambdas, loss)
    ax.fill_between(lambdas, loss - error, loss + error, alpha=0.25, label="one standard error")
    ax.axvline(cv.lambda_min, color="gray", linestyle=":", label="min")
    ax.axvline(cv.lambda_1se, color="gray", linestyle="--", label="1se")
    ax.set_ylabel(f"held-out {cv._loss_name()}")
    ax.legend()
    return ax


def plot_bars(names: Sequence[str], values: Vector, label: str, ax: Axes | None) -> Axes:
    ax = _axes(ax)
    places = -np.arange(len(names))
    ax.barh(places, values)
    ax.set_yticks(places, [_literal(name) for name in names])
    ax.set_xlabel(label)
    return ax


def _literal(name: str) -> str:
    """matplotlib would read what is between dollar signs as a formula."""
    return name.replace("$", r"\$")


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def _lambda_axes(lambdas: Vector, ax: Axes | None) -> Axes:
    """Axes on which lambda falls, and models grow, from left to right."""
    ax = _axes(ax)
    ax.set_xscale("log" if lambdas.min() > 0 else "linear")
    ax.xaxis.set_inverted(True)
    ax.set_xlabel("lambda")
    return ax
