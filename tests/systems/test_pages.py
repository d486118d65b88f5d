"""The systems' pages name the labels and columns that the systems really have."""

import re
from pathlib import Path

import pytest

import tiltyard

ROOT = Path(__file__).parents[2]
PAGES = sorted(path for path in (ROOT / "docs" / "systems").glob("*.md") if path.stem != "README")
# Forcing these changes nothing; or they are parts of another roll.
UNLISTED = {
    "pool": {"through_armor", "open_to_parry_roll"},
    "stagger": {"skill_dice"},
    "wargame": {"models_slain", "rapid_fire"},
}


def labels_of(name):
    turn = tiltyard.load(name).system.checked.blocks["turn"]
    drawn = (each.label for each in turn.instructions if each.branches_out)
    labels = {*turn.labels.values(), *(each for each in drawn if not each.endswith("dice_roll"))}
    return {each.removeprefix("confirming_") for each in labels} - {"foe"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_lists_every_label(page):
    labels, listed = (
        labels_of(page.stem),
        set(re.findall(r"`(\w+)`", page.read_text().partition("## Labels")[2])),
    )
    assert len(labels) > 5
    assert labels - listed == UNLISTED.get(page.stem, set())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_lists_only_columns_that_its_system_has(page):
    system = tiltyard.load(page.stem).system
    tables = {
        "Fighters": system.fighter,
        "Weapons": system.weapon,
        "Armor": system.armor,
        "Options": system.options,
    }
    rows = re.findall(rf"(?m)^\| ({'|'.join(tables)}) \|(.*)", page.read_text())
    assert len(rows) >= 3
    for table, names in rows:
        fields = {field.alias or name for name, field in tables[table].model_fields.items()}
        assert set(re.findall(r"`(\w+)`", names)) <= fields
