"""Times each way of calling riata, at default settings, beside scikit-learn at its own."""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn import linear_model
from sklearn.preprocessing import scale
from timing import seconds

import riata
import riata.sklearn

SHAPES = [(100, 10, 1), (1_000, 100, 1), (200, 5_000, 1), (10_000, 500, 1), (100_000, 100, 1), (5_000, 1_000, 0.01)]
RUST = Path(__file__).resolve().parent.parent / "crates/riata"


def problem(rows: int, columns: int, density: float):
    """Row-major or CSR, as users have them, and scaled so that the default alpha of 1 keeps some terms."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    if density < 1:
        X = sp.csr_matrix(X * (rng.random(X.shape) < density) / np.sqrt(density))
    signal = X[:, : min(20, columns // 2)] @ (5 * rng.normal(size=min(20, columns // 2)))
    return X, signal + signal.std() / 2 * rng.normal(size=rows)


def from_files(X: np.ndarray, y: np.ndarray) -> list[float]:
    """The default fit from Rust, which times itself, and from the command line, with reading a CSV file."""
    with tempfile.TemporaryDirectory() as folder:
        numbers, table = Path(folder, "numbers"), Path(folder, "table.csv")
        np.concatenate([y, X.ravel()]).tofile(numbers)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(table, index=False, float_format="%.6g")
        rust = ["cargo", "run", "-q", "--release", "--example", "time_fit", "--", numbers, str(len(y))]
        command = [Path(sys.executable).with_name("riata"), "fit", table, "--target", "y", "--quiet"]
        return [
            float(subprocess.check_output(rust, cwd=RUST)),
            seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)),
        ]


def stability_loop(X: np.ndarray, y: np.ndarray, terms: int) -> np.ndarray:
    """Stability selection over scikit-learn, with warm starts, leaving each path once enough terms have entered."""
    rng, counts = np.random.default_rng(0), np.zeros(X.shape[1])
    for half in (half for _ in range(50) for half in np.array_split(rng.permutation(len(y)), 2)):
        Z, centred = np.asfortranarray(scale(X[half])), y[half] - y[half].mean()
        model = linear_model.Lasso(fit_intercept=False, warm_start=True, copy_X=False)
        for alpha in np.abs(centred @ Z).max() / len(half) * np.geomspace(1, 1e-4, 80):
            if np.count_nonzero(model.set_params(alpha=alpha).fit(Z, centred, check_input=False).coef_) >= terms:
                break
        counts += model.coef_ != 0
    return counts / 100


def main() -> None:
    warnings.simplefilter("ignore")
    print("| data | `Lasso` | `LassoCV` | `riata.fit` | Rust | command line |\n|---|--:|--:|--:|--:|--:|")
    for rows, columns, density in SHAPES:
        X, y = problem(rows, columns, density)
        cells = [f"{rows:,} x {columns:,}" + (" sparse" if density < 1 else "")]
        for name in ("Lasso", "LassoCV"):
            theirs, ours = (seconds(partial(getattr(host, name)().fit, X, y)) for host in (linear_model, riata.sklearn))
            cells.append(f"{1e3 * ours:,.2f} ({theirs / ours:.1f}x)")
        times = [seconds(partial(riata.fit, X, y)), *(from_files(X, y) if density == 1 else [])]
        cells += [f"{1e3 * time:,.1f}" for time in times] + [""] * (3 - len(times))
        print("|", " | ".join(cells), "|", flush=True)
    for shape in SHAPES[1:3]:
        X, y = problem(*shape)
        theirs = seconds(partial(stability_loop, X, y, riata.stability(X, y).terms_per_sample))
        ours = seconds(partial(riata.stability, X, y))
        print(f"stability selection, {X.shape[0]:,} x {X.shape[1]:,}: {1e3 * ours:,.0f} ms ({theirs / ours:.1f}x)")


if __name__ == "__main__":
    main()
