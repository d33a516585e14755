"""One description of a result, shown as text or as HTML."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

MAX_ROWS = 20


class Report(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    notes: Sequence[str] = ()


class Reported:
    """Gives a result its printed form and its table in a notebook."""

    def _report(self) -> Report:
        raise NotImplementedError

    def __repr__(self) -> str:
        report = self._report()
        table = [list(report.header), *([show(cell) for cell in row] for row in report.rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in table]
        return "\n".join([report.title, *(f"  {line}" for line in lines), *report.notes])

    def _repr_html_(self) -> str:
        report = self._report()
        header = "".join(f"<th>{escape(name)}</th>" for name in report.header)
        rows = ("".join(f"<td>{escape(show(cell))}</td>" for cell in row) for row in report.rows)
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in report.notes)
        table = f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
        return f"<div><p><b>{escape(report.title)}</b></p>{table}{notes}</div>"


def show(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def method(family: str, l1_ratio: float) -> str:
    penalty = {1.0: "lasso", 0.0: "ridge"}.get(l1_ratio, f"elastic net (l1_ratio {l1_ratio:g})")
    return f"{family.capitalize()} {penalty}"


def spread(count: int) -> list[int]:
    """Evenly spaced positions, few enough to show."""
    return [int(at) for at in np.unique(np.linspace(0, count - 1, MAX_ROWS // 2).round())]


def left_out(count: int, attribute: str) -> list[str]:
    return [f"{count - MAX_ROWS} more are in `{attribute}`."] if count > MAX_ROWS else []


def convergence(converged: bool) -> list[str]:
    return [] if converged else ["NOT CONVERGED: do not rely on these numbers."]
