"""How far a path is from what the machine can do, and how time and memory grow. Memory is read on Linux only."""

import multiprocessing
import re
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from timing import seconds
from workloads import TALL, WIDE, dense, documents

import riata

GROWTH = {
    "dense": dense(20_000, 100, 0.5, 20),
    "dense, 10x the rows": dense(200_000, 100, 0.5, 20),
    "wide": dense(400, 5_000, 0.2, 20),
    "wide, 10x the columns": dense(400, 50_000, 0.2, 20),
    "sparse": documents(5_000, 10_000, 60, 300),
    "sparse, 10x the rows": documents(50_000, 10_000, 60, 300),
    "sparse, 10x the columns": documents(5_000, 100_000, 60, 300),
}


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def grow(name: str) -> str:
    X, y = GROWTH[name]()
    size = (X.data.nbytes + X.indices.nbytes if sp.issparse(X) else X.nbytes) / 2**20
    cells = []
    for job in (riata.path, riata.cv):
        Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
        before = megabytes("VmRSS")
        time = seconds(lambda job=job: job(X, y, min_ratio=0.03))
        cells.append(f"{1e3 * time:,.0f} ms, {megabytes('VmHWM') - before:.0f} MB")
    return f"| {name} | {X.shape[0]:,} x {X.shape[1]:,} | {size:.0f} MB | {' | '.join(cells)} |"


def main() -> None:
    X, y = TALL()
    limit, time = seconds(lambda: X.T @ X), seconds(lambda: riata.path(X, y, min_ratio=1e-3))
    print(f"tall: a path takes {time:.3f} s, or {time / limit:.2f} Gram products of NumPy's at {limit:.3f} s")
    X, y = WIDE()
    limit, time = seconds(lambda: np.dot(y, X)), seconds(lambda: riata.path(X, y))
    print(f"wide: a path takes {time:.3f} s, or {time / limit:.1f} passes over X at {limit:.4f} s")
    print("| data | shape | X | path | cross-validation |\n|---|---|--:|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for row in pool.imap(grow, GROWTH):
            print(row, flush=True)


if __name__ == "__main__":
    main()
