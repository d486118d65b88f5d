"""Which spellings are one name."""

import pytest
from written_games import stage

from tiltyard import names

ALIKE = [
    ("Épée", "epee"),
    ("AK-47", "ak 47"),
    ("long_sword", "Long Sword"),
    ("Gun 1.5", "gun1.5"),
    ("CR ½", "cr 1/2"),
    ("Sword \u22121", "sword -1"),
    ("ΞΙΦΟΣ", "ξίφος"),
    ("ﾊﾟﾝ", "パン"),
]
UNLIKE = [
    ("Gun 1.5", "Gun 15"),
    ("CR 1/2", "CR 12"),
    ("Levels 1-2", "Levels 1/2"),
    ("Sword -1", "Sword 1"),
    ("Sword -1", "Sword +1"),
    ("भाला", "भालू"),
    ("バン", "パン"),
    ("ป่า", "ป้า"),
    ("бой", "бои"),
]


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_spellings_of_one_name(one, other):
    assert names.key(one) == names.key(other)


@pytest.mark.parametrize(("one", "other"), UNLIKE)
def test_different_names_stay_apart(one, other):
    assert names.match(one, [other]) is None and names.match(other, [one]) is None


@pytest.mark.parametrize(("one", "other"), [*UNLIKE, ("1.5", "15"), (".5", "5")])
def test_written_rules_tell_different_words_apart(one, other):
    assert stage(f'x = "{one}" = "{other}"') == {False: 1}
