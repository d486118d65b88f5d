"""The manual's commands and examples, run as a reader would: in order, in an empty folder.

A block marked `file=NAME` or `append=NAME` is written to that file. In a `console` block, the lines after a
command must appear in what it prints. The studies have tests of their own.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import tiltyard
from tiltyard.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
# These wait for a person or a cluster, or take long. Their own tests run them.
NOT_RUN = re.compile(r"tiltyard (serve|site|(tune|balance|check) pool)|--scheduler|--players|--typed-dice")


def name_of(page):
    return str(page.relative_to(ROOT))


def commands(kind, text):
    """Each command of a block, with the lines that it should print."""
    if kind == "console":
        return [(first, rest) for first, *rest in map(str.splitlines, re.split(r"(?m)^\$ ", text)[1:])]
    return [(line, []) for line in text.splitlines()] if kind in ("sh", "") else []


def squeezed(text):
    return " ".join(text.replace("\u2588", "").split())


@pytest.mark.parametrize("page", [each for each in PAGES if each.parent.name != "studies"], ids=name_of)
def test_a_pages_commands_and_examples_work(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    text = page.read_text(encoding="utf-8")
    if "my-game.toml" in text and not re.search(r"tiltyard new \w+ my-game.toml", text):
        tiltyard.new("pool", "my-game.toml")
    for kind, mark, body in BLOCK.findall(text):
        if mark:
            how, name = mark.split("=")
            with Path(name).open({"file": "w", "append": "a"}[how], encoding="utf-8") as file:
                file.write(body)
        if body.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(body, {}, page.name, str(page), 0)
            assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
        for command, expected in commands(kind, body):
            if command.startswith("tiltyard ") and not NOT_RUN.search(command):
                status, printed = main(shlex.split(command, comments=True)[1:]), capsys.readouterr()
                assert status == 0, f"{command}: {printed.err}"
                for line in expected:
                    assert squeezed(line.strip(".")) in squeezed(printed.out), command


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", re.sub("`[^`\n]*`", "", prose)):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_listed_api_is_the_public_one():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text(encoding="utf-8")))
    assert set(tiltyard.__all__) <= listed


def test_ci_runs_the_readmes_test_command():
    command = next(line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text().splitlines()
