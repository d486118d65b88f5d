"""The manual's examples run, and its links lead somewhere. The studies have tests of their own."""

import re
import shutil

import manual
import pytest
from manual import ROOT

import tiltyard

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
STUDIES = set(ROOT.glob("docs/studies/*-*.md"))
BLOCK = re.compile(r"^```(?s:.*?)^```$", re.MULTILINE)


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [each for each in PAGES if each not in STUDIES], ids=name_of)
def test_every_example_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    text = page.read_text(encoding="utf-8")
    if not re.search(r"tiltyard new \w+ my-game.toml", text):
        tiltyard.new("smallest", "my-game.toml")
    if "tiltyard new system my-rules.py" not in text:
        tiltyard.new_system("my-rules.py")
    manual.run(text)


@pytest.mark.parametrize(
    "example",
    [
        "```text\nturn:\n    foe.left -= 1\n```",
        "```toml\nformat = 1\n```",
        "```toml file=unused.toml\nformat = 1\n```",
        "```python\nprint(1)\n```",
        "```sh\ntiltyard odds 1d6 && make\n```",
        "```console\ntiltyard odds 1d6\n```",
        "- In a list:\n\n  ~~~\n  make\n  ~~~",
        "    make",
    ],
)
def test_an_example_that_is_not_run_fails(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="is not run"):
        manual.run(example)


@pytest.mark.parametrize(
    "example",
    [
        "```console\n$ tiltyard odds 1d6\n1d6 averages 4\n```",
        "```text from=smallest\nturn:\n    foe.left -= 2\n```",
        "```python\n>>> 1 + 1\n3\n```",
        "Run `tiltyard odds 1d`.",
    ],
)
def test_a_wrong_example_fails(example):
    with pytest.raises(AssertionError):
        manual.run(example)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_a_pages_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", re.sub("`[^`\n]*`", "", prose)):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_listed_api_is_the_public_one():
    listed = set(re.findall(r"`(\w+)[`(]", (ROOT / "docs/api.md").read_text(encoding="utf-8")))
    assert set(tiltyard.__all__) <= listed


def test_ci_runs_the_readmes_test_command():
    command = next(line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text().splitlines()
