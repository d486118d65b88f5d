"""Results to tables and charts, once, for the terminal, the page, a notebook or a file."""

import importlib
import inspect
import re
from dataclasses import replace
from typing import Literal

from tiltyard.messages import Say
from tiltyard.reports import warnings
from tiltyard.reports.model import Report
from tiltyard.results import Result


def report_of(result: Result, say: Say = str) -> Report:
    """The report on a result of class `SomeAnswer` is written by `answers/some_answer.py`.

    One that shows a label or a remedy also takes `say`, which puts it into the front's words.
    """
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", type(result).__name__).lower()
    write = importlib.import_module(f"tiltyard.reports.answers.{name}").report
    report: Report = write(result, say) if "say" in inspect.signature(write).parameters else write(result)
    return replace(report, blocks=[*warnings.about_readings(result), *report.blocks])


def display(result: Result, form: Literal["text", "html"]) -> str:
    if form == "html":
        from tiltyard.reports.html import fragment

        return fragment(report_of(result))
    from tiltyard.reports.terminal import as_text

    return as_text(report_of(result))
