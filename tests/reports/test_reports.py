import csv
import io
import json
import re
import xml.dom.minidom
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiltyard
from tiltyard.reports import numbers

HOSTILE = ["=1+1", "<script>alert(1)</script>", "[bold]x[/bold]", "a|b", "@SUM(A1)", "esc\x1b[31m"]


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (0.0, "0%"),
        (1.0, "100%"),
        (Fraction(1), "100%"),
        (1 / 46656, "1 in 46,656"),
        (1 - Fraction(1, 46656), "all but 1 in 46,656"),
        (0.4938, "49.4%"),
        (1e-30, "1 in 1.0 x 10^30"),
        (Fraction(1, 6**1000), "1 in 1.4 x 10^778"),
        (1 - 1e-16, "over 99.9999999999%"),
    ],
)
def test_chances_in_words(chance, text):
    assert numbers.percent(chance) == text


@settings(derandomize=True)
@given(st.floats(0, 1, exclude_min=True, exclude_max=True), st.integers(0, 3))
def test_a_chance_between_never_looks_like_an_end(chance, places):
    assert not re.fullmatch(r"(0|100)(\.0*)?%", numbers.percent(chance, places))


@settings(derandomize=True)
@given(st.dictionaries(st.integers(-500, 500), st.floats(1e-9, 1), min_size=1, max_size=200))
def test_spans_cover_every_outcome_once(distribution):
    spans = numbers.spans([distribution])
    assert len(spans) <= numbers.MOST_SPANS + 2
    assert all(sum(low <= outcome <= high for low, high in spans) == 1 for outcome in distribution)


@pytest.fixture(scope="module")
def duel():
    return tiltyard.duel("stagger", "conan", "knight", rounds=2)


def test_files_hold_the_figures_at_full_precision(duel, tmp_path):
    for form in "csv", "xlsx", "json", "md":
        tiltyard.save(duel, tmp_path / f"duel.{form}")
    rows = list(csv.reader(io.StringIO((tmp_path / "duel.csv").read_text(encoding="utf-8-sig"))))
    assert float(next(row[1] for row in rows if row[:1] == ["conan wins"])) == duel.win
    assert openpyxl.load_workbook(tmp_path / "duel.xlsx").worksheets[0]["B2"].value == pytest.approx(
        duel.win, abs=1e-15
    )
    assert json.loads((tmp_path / "duel.json").read_text())["after"]["going"] == duel.after(2).going
    assert f"| conan wins | {numbers.percent(duel.win)} |" in (tmp_path / "duel.md").read_text()


def test_charts_and_a_self_contained_page(duel, tmp_path):
    for form in "svg", "png", "html":
        tiltyard.save(duel, tmp_path / f"duel.{form}")
    assert "The round that it ends in" in xml.dom.minidom.parse(str(tmp_path / "duel.svg")).toxml()
    assert (tmp_path / "duel.png").read_bytes().startswith(b"\x89PNG")
    assert not re.search(r"<script|<link|src=|@import", (tmp_path / "duel.html").read_text())


def test_a_save_replaces_nothing_unasked(duel, tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(tiltyard.TiltyardError, match="already exists"):
        tiltyard.save(duel, tmp_path / "mine.csv")
    assert (tmp_path / "mine.csv").read_text() == "mine"


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_everywhere(name, tmp_path):
    game = tiltyard.load("stagger").set({("fighters", name): {"martial": 2}})
    result = tiltyard.duel(game, name, "joe")
    for form in "csv", "xlsx", "html", "svg", "md":
        tiltyard.save(result, tmp_path / f"x.{form}")
    assert name.replace("\x1b", "?") in repr(result)
    cells = [
        cell for row in csv.reader(io.StringIO((tmp_path / "x.csv").read_text("utf-8-sig"))) for cell in row
    ]
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
    book = openpyxl.load_workbook(tmp_path / "x.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert not any(
        re.search(r"(?<!\\)<script", (tmp_path / f"x.{form}").read_text()) for form in ("html", "svg", "md")
    )
    xml.dom.minidom.parse(str(tmp_path / "x.svg"))


def test_results_show_themselves_in_a_notebook(duel):
    assert duel._repr_html_().count("<table>") >= 4
    assert repr(duel).startswith(f"conan wins {numbers.percent(duel.win)} of fights")


@pytest.mark.parametrize("noise", [1 - 1e-15, 1, 1 + 1e-15])
def test_a_figure_on_a_tie_prints_the_same_whichever_way_its_last_digits_fall(noise):
    assert numbers.percent(noise / 16) == "6.3%"
    assert numbers.points(-noise / 16) == "-6.3"
    assert numbers.amount(1.125 * noise) == "1.13"
    assert numbers.counted(noise, "round") == "1 round"
