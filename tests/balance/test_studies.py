"""Each study's commands are run, and must print what its page shows.

To rewrite the pages' output and charts after a change, run this with the variable UPDATE_STUDIES set.
"""

import os
import re
import shlex
from pathlib import Path

import manual
import pytest

import tiltyard
from tiltyard.balance.diff import edits_between
from tiltyard.cli import main

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs/studies").glob("*-*.md"))
TUNED = ROOT / "docs/studies/pool-tuned.md"
BLOCK = re.compile(r"^```console\n\$ tiltyard ((?:.*\\\n)*.*)\n(?:(?!```).*\n)*```$", re.MULTILINE)
FIGURE = re.compile(r"\d+\.\d+%?|1 in [\d,]*\d")
UPDATE = bool(os.environ.get("UPDATE_STUDIES"))


def printed(command, capsys, tmp_path):
    """The report's headline and its first table."""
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
    return capsys.readouterr().out.split("\n\n")[:2]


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
        headline, *table = printed(block[1], capsys, tmp_path)
        outputs.extend([headline, *table])
        return f"```console\n$ tiltyard {block[1]}\n{headline}\n```"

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
    page = TUNED.read_text(encoding="utf-8")
    assert (tuned.goals, tuned.balance) == (stock.goals, stock.balance)
    assert f"{len(edits_between(stock, tuned))} edits" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_example_of_a_study_is_run(page):
    others = manual.examples(BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert page == TUNED or not list(others)


@pytest.mark.slow
def test_the_tuned_game_is_what_its_page_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").mkdir()
    manual.run(BLOCK.sub("", TUNED.read_text(encoding="utf-8")))
    written, kept = (tiltyard.load(each / "examples/pool-tuned.toml") for each in (tmp_path, ROOT))
    assert written.data == kept.data
