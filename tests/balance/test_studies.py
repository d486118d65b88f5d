"""Each study's commands are run, and must print what its page shows.

To rewrite the pages' output and charts after a change, run this with the variable UPDATE_STUDIES set.
"""

import os
import re
import shlex
from pathlib import Path

import pytest

import tiltyard
from tiltyard.balance.diff import edits_between
from tiltyard.cli import main
from tiltyard.reports import report_of
from tiltyard.reports.exports import markdown_table

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs/studies").glob("*-*.md"))
BLOCK = re.compile(r"^```console\n\$ tiltyard ((?:.*\\\n)*.*)\n(?:(?!```).*\n)*```$", re.MULTILINE)
FIGURE = re.compile(r"\d+\.\d+%?|1 in [\d,]*\d")
UPDATE = bool(os.environ.get("UPDATE_STUDIES"))


def printed(command, capsys, tmp_path, paragraphs):
    """The answer and, if the page shows two paragraphs, the first table without its bars."""
    words = shlex.split(command.replace("\\\n", ""))
    if "--save" in words:
        at = words.index("--save") + 1
        chart, words[at] = Path(words[at]), str(tmp_path / "chart.svg")
    assert main([*words, "--force"]) == 0
    if "--save" in words:
        drawn = Path(words[at]).read_text(encoding="utf-8")
        if UPDATE:
            chart.write_text(drawn, encoding="utf-8")
        (texts, values), (kept_texts, kept) = plotted(drawn), plotted(chart.read_text(encoding="utf-8"))
        assert (kept_texts, [number for number, _ in kept]) == (texts, [about(*each) for each in values])
    lines = (
        "\n\n".join(capsys.readouterr().out.split("\n\n")[:paragraphs]).replace("\u2588", " ").splitlines()
    )
    return "\n".join(line.rstrip() for line in lines if not line.startswith("\u2500"))


def plotted(svg):
    """A chart's words, and the values that it gives to a screen reader."""
    texts = re.findall(r">([^<]+)</text>", svg)
    values = re.findall(r"(\d+(?:\.\d+)?)(%?)", " ".join(re.findall(r'aria-label="([^"]*)"', svg)))
    return texts, [(float(number), bool(sign)) for number, sign in values]


def about(number, is_percent):
    """A chart rounds a percentage to 3 places, so one on a tie can fall either way."""
    return pytest.approx(number, abs=0.0011) if is_percent else pytest.approx(number, rel=1e-6)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
@pytest.mark.slow
def test_a_study_shows_what_its_commands_print(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = page.read_text(encoding="utf-8")
    outputs = []

    def rerun(block):
        outputs.append(printed(block[1], capsys, tmp_path, 1 + ("\n\n" in block[0])))
        return f"```console\n$ tiltyard {block[1]}\n{outputs[-1]}\n```"

    fresh = BLOCK.sub(rerun, text)
    if UPDATE:
        page.write_text(text := fresh, encoding="utf-8")
    assert text == fresh
    quoted = set(FIGURE.findall(BLOCK.sub("", text)))
    assert outputs
    assert quoted <= set(FIGURE.findall("\n".join(outputs))), "the prose has a figure that no command prints"
    assert f"({page.name})" in (page.parent / "README.md").read_text(encoding="utf-8")


def test_the_tuned_game_has_the_stock_game_s_goals_and_the_edits_that_its_page_counts():
    stock, tuned = tiltyard.load("pool"), tiltyard.load(ROOT / "examples/pool-tuned.toml")
    page = (ROOT / "docs/studies/pool-tuned.md").read_text(encoding="utf-8")
    assert (tuned.goals, tuned.balance) == (stock.goals, stock.balance)
    assert f"{len(edits_between(stock, tuned))} edits" in page
    for section in report_of(tiltyard.rulebook(tuned)).tables[:-1]:
        assert markdown_table(section) in page


@pytest.mark.slow
def test_the_tuned_game_is_what_tune_writes():
    assert tiltyard.tune("pool").game.data == tiltyard.load(ROOT / "examples/pool-tuned.toml").data
