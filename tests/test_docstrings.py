"""The examples in the source's docstrings."""

import doctest
import importlib
from pathlib import Path

import pytest

import tiltyard

ROOT = Path(tiltyard.__file__).parent
MODULES = [
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_a_modules_examples_work(module):
    results = doctest.testmod(importlib.import_module(module), extraglobs={"tiltyard": tiltyard})
    assert results.attempted and not results.failed


ABOUT_A_FIGHT = ["attack", "duel", "gauntlet", "battle", "day", "tactics", "play"]
ABOUT_MANY = [
    "grid",
    "worth",
    "diff",
    "verdicts",
    "check",
    "tune",
    "price",
    "builds",
    "matters",
    "encounters",
]


@pytest.mark.parametrize("name", ABOUT_A_FIGHT + ABOUT_MANY)
def test_a_question_has_an_example(name):
    assert ">>> " in getattr(tiltyard, name).__doc__
