"""The systems' pages name the labels that the rules really use, and their commands run."""

import re
import shlex
from pathlib import Path

import pytest

from tiltyard.cli import main

ROOT = Path(__file__).parents[2]
PAGES = sorted(path for path in (ROOT / "docs" / "systems").glob("*.md") if path.stem != "README")
# Forcing these changes nothing.
REPORTED_ONLY = {"pool": {"through_armor", "speed"}, "wargame": {"models_slain"}}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_lists_every_label(page):
    rules = "".join(each.read_text() for each in (ROOT / "src/tiltyard/systems" / page.stem).glob("*.py"))
    calls = r'ref\.(?:roll|dice|successes|counts|draw|chance|choose|note|total|meets)\(\s*f?"([^"]+)"'
    labels = {re.sub(r"\{(lead|tag|part)\}", "", label) for label in re.findall(calls, rules)}
    listed = set(re.findall(r"`(\w+)`", page.read_text().partition("## Labels")[2]))
    assert len(labels) > 5
    assert {label for label in labels if "{" not in label} - listed == REPORTED_ONLY.get(page.stem, set())


@pytest.mark.parametrize("page", [*PAGES, ROOT / "docs" / "energy.md"], ids=lambda page: page.stem)
def test_a_pages_commands_run(page):
    commands = re.findall(r"tiltyard ((?:attack|duel|energy --)[^`\n]+)", page.read_text())
    commands = [each for each in commands if ".toml" not in each]  # test_manual writes those files first
    assert commands
    for command in commands:
        assert main(shlex.split(command)) == 0, command
