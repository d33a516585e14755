"""Times riata beside the fastest peer, at equal accuracy. The method is in docs/speed.md."""

import argparse
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from chart import draw
from job import Job
from workloads import WORKLOADS, Workload

HERE = Path(__file__).resolve().parent
HOME = Path(os.environ["RIATA_BENCH"])
ACCURACY = 1e-6  # objective above the reference's, at the worst lambda, over the null model's objective
CURVE_ACCURACY = 1e-2  # a cross-validation curve's relative distance from the reference's


@dataclass(frozen=True)
class Peer:
    name: str
    tol: float  # its default
    threads: int = 1
    families: tuple[str, ...] = ("gaussian", "binomial", "poisson")

    def takes(self, job: Job) -> bool:
        if self.name == "picasso" and (sp.issparse(job.X) or job.l1_ratio < 1):
            return False
        if job.weights is not None and self.name not in ("glmnet", "adelie"):
            return False
        if job.nonnegative and self.name not in ("glmnet", "sklearn", "celer"):
            return False
        return job.family in self.families and (job.l1_ratio > 0 or self.name != "celer")


PEERS = [
    Peer("adelie", 1e-7),
    Peer("glmnet", 1e-7),
    Peer("adelie", 1e-7, threads=2),
    Peer("picasso", 1e-7),
    Peer("sklearn", 1e-4, families=("gaussian",)),
    Peer("celer", 1e-4, families=("gaussian",)),
    Peer("skglm", 1e-4, families=("gaussian", "binomial")),
]


@dataclass
class Run:
    seconds: float
    objective: np.ndarray
    curve: np.ndarray


def run(peer: Peer, job: Job, folder: Path, repeats: int = 1, limit: float = 900) -> Run | None:
    """None where the solver failed, cut the path short or ran past the limit."""
    python = str(HOME / ("adelie" if peer.name == "adelie" else "python") / "bin/python")
    start = (
        [HOME / "r/bin/Rscript", HERE / "glmnet.R"]
        if peer.name == "glmnet"
        else [python, HERE / "contestants.py", peer.name]
    )
    command = [str(word) for word in (*start, folder, peer.tol, peer.threads, repeats)]
    errors = None if peer.name == "riata" else subprocess.DEVNULL
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, start_new_session=True) as process:
        process.stdout.readline()  # the limit starts after the warm-up
        try:
            if process.wait(limit):
                return None
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return None
    out = {path.stem[4:]: np.fromfile(path) for path in folder.glob("out-*.bin")}
    if len(out["intercept"]) != len(job.lambdas):
        return None
    place = out["row"].astype(int), out["column"].astype(int)
    coef = sp.csr_matrix((out["value"], place), (len(job.lambdas), job.X.shape[1]))
    return Run(float(out["seconds"][0]), job.objective(coef, out["intercept"]), out["curve"])


def build(workload: Workload) -> Job:
    X, y = workload.load()
    if workload.family == "gaussian":  # glmnet's elastic net is everyone else's only where y has unit variance
        y = y / y.std()
    if workload.single:
        X = X.astype(np.float32).astype(float)
    lambda_max = np.abs(X.T @ (y - y.mean())).max() / len(y) / max(workload.l1_ratio, 1e-3)
    ratios = np.geomspace(workload.min_ratio, 1, workload.n_lambdas)[::-1]
    folds = np.random.default_rng(1).permutation(len(y)) % workload.folds if workload.folds else None
    weights = np.random.default_rng(2).exponential(size=len(y)) if workload.weighted else None
    return Job(
        X,
        y,
        workload.family,
        workload.l1_ratio,
        lambda_max * ratios,
        folds,
        workload.row_major,
        weights,
        workload.nonnegative,
        workload.single,
    )


def shortfall(result: Run, job: Job, field: dict) -> float:
    """Distance from the reference, where 1 is the most allowed."""
    distance = (result.objective - field["objective"]).max() / job.null_objective() / ACCURACY
    if job.folds is not None:
        distance = max(distance, np.abs(result.curve / field["curve"] - 1).max() / CURVE_ACCURACY)
    return float(distance)


def calibrate(job: Job, folder: Path) -> dict:
    """The reference solution, and for each peer the first tolerance, from its default down, that reaches it."""
    reference = run(Peer("glmnet", 1e-12), job, folder)
    field = {"objective": reference.objective.tolist(), "curve": reference.curve.tolist(), "peers": []}
    for peer in (peer for peer in PEERS if peer.takes(job) and (job.folds is None or peer.threads == 1)):
        for step in range(6):
            best = min((entry["seconds"] for entry in field["peers"]), default=300)
            tightened = replace(peer, tol=peer.tol / 10**step)
            result = run(tightened, job, folder, limit=2 + 2.5 * best)
            if result is None:
                break
            entry = {
                "name": peer.name,
                "tol": tightened.tol,
                "threads": peer.threads,
                "seconds": result.seconds,
                "error": shortfall(result, job, field) * ACCURACY,
            }
            if entry["error"] <= ACCURACY:
                field["peers"].append(entry)
            if entry["error"] <= ACCURACY or result.seconds > 2 * best:
                break
    field["peers"].sort(key=lambda entry: entry["seconds"])
    return field


@contextmanager
def on_one_core() -> Iterator[None]:
    """Solvers inherit this, and size their thread pools by it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def race(name: str, workload: Workload, one_core: bool) -> float:
    """Prints one row and returns the speed-up: 0 where riata failed or was inaccurate."""
    folder = HOME / "jobs" / name
    if not (folder / "field.json").exists():
        build(workload).save(folder)
        (folder / "field.json").write_text(json.dumps(calibrate(Job.load(folder), folder)))
    job, field = Job.load(folder), json.loads((folder / "field.json").read_text())
    # The peers were ranked with every core, so on one a more distant peer may win.
    peers = [entry for entry in field["peers"] if entry["threads"] == 1 or not one_core]
    close = [
        entry for entry in peers[:3] if entry["seconds"] <= (2.5 if one_core else 1.5) * peers[0]["seconds"] + 0.01
    ]
    repeats = 3 if close[0]["seconds"] < 3 else 1
    with on_one_core() if one_core else nullcontext():
        seconds, winner = min(
            (
                run(Peer(entry["name"], entry["tol"], entry["threads"]), job, folder, repeats).seconds,
                f"{entry['name']} {entry['tol']:.0e}",
            )
            for entry in close
        )
        ours = run(Peer("riata", 0), job, folder, 3)
    row = f"| {name} | {job.X.shape[0]:,} x {job.X.shape[1]:,} | {winner} | {1e3 * seconds:,.1f} |"
    if ours is None or not shortfall(ours, job, field) <= 1:
        print(row, "failed | |" if ours is None else "not accurate enough | |", flush=True)
        return 0.0
    print(row, f"{1e3 * ours.seconds:,.1f} | {seconds / ours.seconds:.1f}x |", flush=True)
    return seconds / ours.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=" ".join(WORKLOADS))
    parser.add_argument("--chart", type=Path, help="draw the speed-ups in this SVG file")
    parser.add_argument("--one-core", action="store_true", help="keep every solver to one core (Linux only)")
    args = parser.parse_args()
    if unknown := set(args.names) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    print("| workload | shape | fastest peer | its ms | riata's ms | speed-up |\n|---|---|---|--:|--:|--:|")
    ratios = {name: race(name, WORKLOADS[name], args.one_core) for name in args.names or WORKLOADS}
    worst, mean = min(ratios.values()), float(np.prod(list(ratios.values())) ** (1 / len(ratios)))
    worst_goal, mean_goal = (1, 1) if args.one_core else (2, 5)
    print(f"worst {worst:.1f}x (goal {worst_goal}x), geometric mean {mean:.1f}x (goal {mean_goal}x)")
    if args.chart:
        draw(ratios, args.chart)
    sys.exit(worst < worst_goal or mean < mean_goal)


if __name__ == "__main__":
    main()
