"""How far a path is from what the machine can do, and how time and memory grow. It needs Linux with glibc."""

import ctypes
import multiprocessing
import re
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from timing import seconds
from workloads import TALL, WIDE, dense, documents

import riata

GROWTH = {
    "dense": dense(20_000, 100, 0.5, 20),
    "dense, 10x the rows": dense(200_000, 100, 0.5, 20),
    "binomial": dense(20_000, 100, 0.5, 20, "binomial"),
    "binomial, 10x the rows": dense(200_000, 100, 0.5, 20, "binomial"),
    "wide": dense(400, 5_000, 0.2, 20),
    "wide, 10x the columns": dense(400, 50_000, 0.2, 20),
    "sparse": documents(5_000, 10_000, 60, 300),
    "sparse, 10x the rows": documents(50_000, 10_000, 60, 300),
    "sparse, 10x the columns": documents(5_000, 100_000, 60, 300),
}


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def grow(name: str, job: str) -> tuple[str, str]:
    """The data's shape and size, and the job's time and memory. Each needs a fresh process, with a fresh allocator."""
    X, y = GROWTH[name]()
    size = (X.data.nbytes + X.indices.nbytes if sp.issparse(X) else X.nbytes) / 2**20
    call = partial(getattr(riata, job), X, y, family="binomial" if "binomial" in name else "gaussian", min_ratio=0.03)
    ctypes.CDLL(None).malloc_trim(0)  # What making the data has freed would hide as much of the job's memory.
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before = megabytes("VmRSS")
    call()
    memory = megabytes("VmHWM") - before
    return f"{X.shape[0]:,} x {X.shape[1]:,} | {size:.0f} MB", f"{1e3 * seconds(call):,.0f} ms, {memory:.0f} MB"


def main() -> None:
    X, y = TALL()
    limit, time = seconds(lambda: X.T @ X), seconds(lambda: riata.path(X, y, min_ratio=1e-3))
    print(f"tall: a path takes {time:.3f} s, or {time / limit:.2f} Gram products of NumPy's at {limit:.3f} s")
    X, y = WIDE()
    limit, time = seconds(lambda: np.dot(y, X)), seconds(lambda: riata.path(X, y))
    print(f"wide: a path takes {time:.3f} s, or {time / limit:.1f} passes over X at {limit:.4f} s")
    print("| data | shape | X | path | cross-validation |\n|---|---|--:|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in GROWTH:
            (data, path), (_, cv) = (pool.apply(grow, (name, job)) for job in ("path", "cv"))
            print(f"| {name} | {data} | {path} | {cv} |", flush=True)


if __name__ == "__main__":
    main()
