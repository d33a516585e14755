"""The `riata` command of the wheel."""

import json
import os
import signal
import subprocess
import sys

import pytest

TABLE = "x1,x2,y\n1,2,2\n2,0,1\n3,1,4\n4,3,7\n5,0,4\n6,2,8\n"
FIT = ["-m", "riata", "fit", "-", "--target", "y", "--lambda", "0.5", "--json"]


def python(*args, table=TABLE):
    return subprocess.run([sys.executable, *args], input=table, capture_output=True, text=True, timeout=120)


def test_it_fits_without_loading_numpy():
    done = python("-X", "importtime", *FIT)
    assert json.loads(done.stdout)["coefficients"] == pytest.approx({"x1": 0.85925, "x2": 0.83965}, abs=1e-5)
    assert "riata._core" in done.stderr
    assert "numpy" not in done.stderr


def test_exit_statuses():
    assert python(*FIT).returncode == 0
    assert python(*FIT, table="a,b\n1,2\n").returncode == 1
    assert python(*FIT, "--no-such-option").returncode == 2


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_it():
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([sys.executable, *FIT], stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal) as command:
        # This is more than a pipe holds, so once it is written the command is reading, and waits for the rest.
        command.stdin.write((TABLE + "1,2,3\n" * 50_000).encode())
        command.stdin.flush()
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=120) == -signal.SIGINT
