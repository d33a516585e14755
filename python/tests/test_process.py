"""Imports, signals, threads and forks."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from numpy.testing import assert_array_equal
from problems import simulate

import riata

HEAVY = "[name for name in ('numpy', 'scipy', 'sklearn', 'pandas', 'matplotlib', 'pyarrow') if name in sys.modules]"


def run(script):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout.strip()


def test_libraries_are_loaded_only_on_use():
    script = f"import sys, riata; print({HEAVY}); riata.fit([[1], [2]], [1, 2], lam=0.1); print({HEAVY})"
    assert run(script).splitlines() == ["[]", "['numpy']"]


def test_every_public_name_exists():
    assert [getattr(riata, name).__name__ for name in riata.__all__] == riata.__all__


@pytest.mark.parametrize("form", ["X", "dict(enumerate(X.T))"])
def test_ctrl_c_ends_a_fit_while_other_threads_run(form):
    # This fit would take hours. The thread that interrupts it can run only if the GIL is released.
    script = f"""
        import _thread, signal, threading, numpy as np, riata
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
        X = np.random.default_rng(0).normal(size=(2000, 200))
        path = riata.path
        threading.Timer(0.3, _thread.interrupt_main).start()
        try:
            path({form}, X[:, 0], solver="subgradient", n_lambdas=100_000, tol=1e-15)
        except KeyboardInterrupt:
            print(riata.fit(X, X[:, 0], lam=0.1).converged)
    """
    assert run(script) == "True"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_fits_after_its_parent_has():
    script = """
        import multiprocessing, numpy as np, riata
        X = np.random.default_rng(0).normal(size=(2000, 50))
        def losses():
            return riata.cv(X, X[:, 0] + X[:, 1] ** 2).mean_loss.tolist()
        expected = losses()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(losses) == expected)
    """
    assert run(script) == "True"


def test_threads_and_joblib_give_the_same_numbers():
    X, y = simulate(rows=4000, columns=50)
    expected = riata.fit(X, y, threads=1).coef
    with ThreadPoolExecutor(4) as pool:
        models = list(pool.map(lambda threads: riata.fit(X, y, threads=threads), [None, 1, 2, 3]))
    for model in [*models, *joblib.Parallel(n_jobs=2)(joblib.delayed(riata.fit)(X, y) for _ in range(2))]:
        assert_array_equal(model.coef, expected)


def test_pandas_needs_no_pyarrow():
    script = """
        import sys
        sys.modules["pyarrow"] = None
        import pandas as pd, riata
        frame = pd.DataFrame({"town": ["a", "b"] * 3, "price": [1, 3] * 3})
        print(riata.fit(frame, "price", lam=0).predict(frame[:2]).round(6).tolist())
    """
    assert run(script) == "[1.0, 3.0]"


def test_ctrl_c_ends_an_endless_stream():
    script = """
        import _thread, itertools, signal, threading, pyarrow as pa, riata
        signal.signal(signal.SIGINT, signal.default_int_handler)
        batch, fit = pa.record_batch({"x": [1.0], "y": [2.0]}), riata.fit
        stream = pa.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))
        threading.Timer(0.3, _thread.interrupt_main).start()
        try:
            fit(stream, "y")
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run(script) == "stopped"
