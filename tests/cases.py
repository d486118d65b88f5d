"""Splitting a test's cases between the default run and `pytest -m slow`."""

import pytest


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def first_of(cases, quick):
    """All the cases, of which only the first `quick` are in the default run."""
    return [each if at < quick else slow(each) for at, each in enumerate(cases)]


def seeds(quick, total):
    return first_of(range(total), quick)
