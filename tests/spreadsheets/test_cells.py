import datetime
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiltyard
from tiltyard import TiltyardError
from tiltyard.rules import schema
from tiltyard.spreadsheets.values.cells import read_cell, write_cell


def field(path):
    system, part, name = path.split(".")
    return schema.describe(getattr(tiltyard.load(system).system, part))[name]


READ = {
    "pool.weapon.dice": {"5d": 5, "5D10": 5, "5 dice": 5, "3.0": 3, "3,0": 3, 4.0: 4, "-": 0, "": None},
    "pool.weapon.parry": {"+1": 1, "\u22121": -1, "\u20131": -1, "'+1": 1, "\u2014": 0, "n/a": 0},
    "pool.armor.soak": {"0---": 0, "2\u2014": 2},
    "pool.armor.wounds_on": {"6+": 6, " 7 + ": 7},
    "pool.armor.wounds_on_pierce": {"-": None},
    "pool.weapon.pierce": {"x": True, "TRUE": True, "Yes": True, 1.0: True, "no": False, "-": False},
    "pool.weapon.class": {"HEAVY": "heavy", "Med.": "medium", "L": "light", "Light weapon": "light"},
    "pool.weapon.cost": {
        "1,5": 1.5,
        "1,000,000": 10**6,
        "1.200,50": 1200.5,
        "15 gp": 15,
        "$3": 3,
        "1 000": 1000,
    },
    "pool.weapon.note": {"=1+1": "=1+1", '"Sharp"': '"Sharp"', " two\n lines ": "two lines"},
    "pool.options.good_hit": {"3, 4": [3, 4], "[3]": [3], "3": [3], "-": []},
    "pool.options.parry_chance": {"50%": 0.5},
    "stagger.weapon.damage": {
        "1D8+2": "1d8+2",
        "1W6": "1d6",
        "d6 \u2013 1": "1d6-1",
        3.0: 3,
        "1d6/2": "1d6/2",
    },
    "stagger.weapon.weight": {"1/3": "1/3", "1/3 stone": "1/3", 1 / 3: "1/3", "1½ st": "3/2", "0,125": 0.125},
    "stagger.weapon.strength": {"x2": 2, "-": 0},
    "stagger.weapon.bands": {"25: 1d6; 50: 1d3": {"25": "1d6", "50": "1d3"}},
    "stagger.fighter.armor": {
        "chain": "chain",
        "chain + padded": ["chain", "padded"],
        "Torso: chain + padded; head: leather": {"torso": ["chain", "padded"], "head": "leather"},
    },
    "wargame.weapon.range": {'24"': 24, "Melee": 0},
}
REFUSED = {
    "pool.weapon.dice": {"10d/11d": "two values", "1/3": "two values", "5d6": "d10s", "2.5": "whole"},
    "pool.weapon.wounds_on": {"5+": "modifier", "#REF!": "error", "1²": "not a whole"},
    "pool.armor.wounds_on": {"-": "0 or the usual 6", "6+/5+": "two values", "5d": "not a whole"},
    "pool.weapon.pierce": {"maybe": "yes nor no", "-1": "yes nor no"},
    "pool.weapon.class": {"hevy": 'mean "heavy"'},
    "pool.weapon.cost": {"1,000": "1000 or 1", "nan": "not a number", "1e999": "too large"},
    "stagger.weapon.damage": {"1d8/1d10": "two values", "1d8 (1d10)": "two values", "1-6": "two values"},
    "stagger.weapon.weight": {datetime.date(2026, 1, 3): "date", "03-Jan": "date", "5 lb": "in stones"},
}


def cases(table):
    return [(path, cell, outcome) for path, cells in table.items() for cell, outcome in cells.items()]


@pytest.mark.parametrize(("path", "cell", "value"), cases(READ))
def test_cells_as_designers_write_them(path, cell, value):
    assert repr(read_cell(field(path), cell)) == repr(value)
    assert read_cell(field(path), write_cell(field(path), value)) == value


@pytest.mark.parametrize(("path", "cell", "reason"), cases(REFUSED))
def test_what_is_ambiguous_is_refused(path, cell, reason):
    with pytest.raises(TiltyardError, match=reason):
        read_cell(field(path), cell)


PIECES = [*"0123456789dDwx+-/.,:;=[]{}()\"'#% \n\\e½\u2014", "stone", " or ", "9" * 30]
CELLS = st.text() | st.lists(st.sampled_from(PIECES)).map("".join) | st.floats() | st.booleans() | st.dates()


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(CELLS)
def test_any_cell_gives_a_value_that_can_be_written_or_our_own_error(cell):
    for each in FIELDS:
        with suppress(TiltyardError):
            assert isinstance(write_cell(each, read_cell(each, cell)), str)


FIELDS = [field(path) for path in READ]
