"""The examples in the docstrings and the manual run, and print what they show."""

import doctest
import importlib
import pkgutil
import re
import shutil
from pathlib import Path

import matplotlib
import pytest

import riata

MODULES = ["riata", *(module.name for module in pkgutil.walk_packages(riata.__path__, "riata."))]


def test_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("page", ["python.md", "migrating.md"])
def test_manual(page, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    blocks = re.findall(r"```pycon\n(.*?)```", (Path(__file__).parents[2] / "docs" / page).read_text("utf-8"), re.S)
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0))
    assert result.attempted > 0
    assert result.failed == 0
