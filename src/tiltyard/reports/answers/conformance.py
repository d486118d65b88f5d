"""The conformance checks of a system."""

from tiltyard.fights.conformance import Conformance
from tiltyard.reports.model import Cell, Figure, Report, Table

VERDICTS = {
    True: Figure("pass", "pass", tone="good"),
    False: Figure("FAIL", "FAIL", tone="bad"),
    None: Figure("skipped", "skipped", tone="warning"),
}


def report(found: Conformance) -> Report:
    verdicts = [each.passed for each in found.findings]
    tally = f"fails {verdicts.count(False)}" if False in verdicts else f"passes {verdicts.count(True)}"
    skipped = f"; {verdicts.count(None)} were too large to run" * (None in verdicts)
    matchups: dict[str, list[list[Cell]]] = {}
    for each in found.findings:
        matchups.setdefault(f"{each.a} against {each.b}", []).append(
            [each.check, VERDICTS[each.passed], each.detail]
        )
    blocks = [Table(title, ["Check", "Result", "Detail"], rows) for title, rows in matchups.items()]
    headline = f"The {found.system} system {tally} of {len(verdicts)} conformance checks{skipped}."
    return Report(f"Conformance of {found.system}", headline, blocks, "Samples use fixed seeds.")
