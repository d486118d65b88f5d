"""Results to tables and charts, once, for the terminal, the page, a notebook or a file."""

import importlib
import re
from typing import Literal

from tiltyard.reports.model import Report
from tiltyard.results import Result


def report_of(result: Result) -> Report:
    """The report on a result of class `SomeAnswer` is written by `answers/some_answer.py`."""
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", type(result).__name__).lower()
    report: Report = importlib.import_module(f"tiltyard.reports.answers.{name}").report(result)
    return report


def display(result: Result, form: Literal["text", "html"]) -> str:
    if form == "html":
        from tiltyard.reports.html import fragment

        return fragment(report_of(result))
    from tiltyard.reports.terminal import as_text

    return as_text(report_of(result))
