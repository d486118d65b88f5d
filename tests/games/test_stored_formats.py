"""Files that a release has written must open, whole, in every later one. Never rewrite these samples."""

import tomllib
from pathlib import Path

import pytest

import tiltyard

SAMPLES = sorted((Path(__file__).parents[1] / "data/format-1").glob("*.toml"))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_game_file_and_a_workbook_of_format_1_open_whole(sample):
    stored = tomllib.loads(sample.read_text(encoding="utf-8"))
    assert tiltyard.load(sample).data == stored
    assert tiltyard.import_sheet(sample.stem, "all", sample.with_suffix(".xlsx")).game.data == stored


def test_an_option_that_no_longer_exists_is_left_out():
    sample = SAMPLES[0].parents[1] / "format-2/subtracted-dice.toml"
    imported = tiltyard.import_sheet("hitpoints", "all", sample.with_suffix(".xlsx")).game
    for game in tiltyard.load(sample), imported:
        assert (game.data["options"], list(game.fighters)) == ({"critical": "double_dice"}, ["a"])
