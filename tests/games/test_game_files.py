import re
import tomllib
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiltyard
from tiltyard import LimitError, TiltyardError, files
from tiltyard.games import phrases
from tiltyard.games.document import rewritten
from tiltyard.games.game import from_text

STOCK = ["stagger", "bruise", "pool", "firepower", "hitpoints", "wargame"]
GAME = """# Mine.
format = 1
system = "pool"

# First.
[weapons."Épée"]
dice = 5  # too few?

# Second.
[weapons.mace]
dice = 7

# People.
[fighters.ann]
weapon = "epee"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_as_notepad_saves_it(encoding, newline, tmp_path):
    (path := tmp_path / "game.toml").write_bytes(GAME.replace("\n", newline).encode(encoding))
    assert tiltyard.load(path).to_toml() == GAME


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 4", "line 2: format: format 4 is from a newer Tiltyard"),
        ("system", "sytem", 'line 3: sytem: there is no key "sytem". Did you mean "system"?'),
        (
            "dice = 7",
            "dise = 7",
            'line 11: weapons.mace.dise: there is no field "dise". Did you mean "dice"?',
        ),
        ("dice = 7", "dice = 7.5", "line 11: weapons.mace.dice: expected a whole number"),
        ("dice = 7", 'note = """\n[armor.x]\n"""\ndice = true', "line 14: weapons.mace.dice"),
        ('"epee"', '"mase"', 'line 15: fighters.ann.weapon: there is no weapon "mase". Did you mean "mace"?'),
        ("[weapons.mace]", "[weapons.EPEE]", "line 10: weapons.EPEE: this is the same name"),
        ("[weapons.mace]", "[wepons.mace]", 'line 10: wepons: there is no key "wepons"'),
        ("dice = 7", "name = 'x'", 'line 11: weapons.mace.name: there is no field "name"'),
    ],
)
def test_a_fault_names_its_file_line_place_and_nearest_spelling(old, new, message):
    with pytest.raises(TiltyardError, match=re.escape(f"game.toml, {message}")):
        from_text(GAME.replace(old, new), "game.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```toml\nformat = 1\n```\n", "Remove the lines of backticks"),
        ("format = 1\r\nsystem =\u00a0'pool'", "no-break space"),
        ("format = 1\nsystem = \u201cpool\u201d", "left double quotation mark"),
        ("format = 1\nsystem = \u00e9p\u00e9e", "go in quotes"),
        ("format =", "go in quotes"),
    ],
)
def test_a_mark_that_came_with_copied_text_is_named(text, cause, tmp_path):
    (tmp_path / "game.toml").write_bytes(text.encode())
    with pytest.raises(TiltyardError, match=cause):
        tiltyard.load(tmp_path / "game.toml")


def test_changes_and_fighter_overrides():
    game = from_text(GAME, "game").set(
        phrases.assignments(["weapons.EPEE.class=Heavy", "options.good_hit=[2]"])
    )
    assert (game.weapons["Épée"].class_, game.options.good_hit) == ("heavy", (2,))
    assert game.fighter("Ann,weapon=mace,wounds=20").weapon.dice == 7
    assert game.fighter("ann,weapon=none").weapon is None
    with pytest.raises(TiltyardError, match='mean "wounds"'):
        game.fighter("ann,wonds=20")


@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"weapons.epee.dice": 6}, "5  # too", "6  # too"),
        ({"weapons.mace.parry": 1}, "dice = 7\n", "dice = 7\nparry = 1\n"),
        ({"weapons.whip": {"dice": 3}}, "dice = 7\n", "dice = 7\n\n[weapons.whip]\ndice = 3\n"),
        ({"options.hurt_share": Fraction(1, 4)}, '"epee"\n', '"epee"\n\n[options]\nhurt_share = "1/4"\n'),
        ({"weapons.mace": None}, "# Second.\n[weapons.mace]\ndice = 7\n\n", ""),
        ({"weapons.mace": None, "weapons.big club": {"dice": 7}}, "mace", '"big club"'),
        ({"options.range": 5}, '"epee"\n', '"epee"\n\n[options]\nrange = 5\n'),
    ],
)
def test_an_edit_touches_nothing_else(changes, old, new):
    assert from_text(GAME, "game").set(changes).to_toml() == GAME.replace(old, new)


LAYOUTS = """# 1
armor.fur.soak = 1  # 2
fighters = { ann = { wounds = 12 } }
# 3
[options.bodies.blob]
faces = [  # 4
  "torso",
]
[weapons]
axe = { dice = 1 }
bow.dice = 2
# 5
[weapons.club]
dice = 3
[weapons.club.bands]
5 = "1d6"
# 6
[[goals]]
a = 1
# 7
[[goals]]
a = 2
[goals.more]
b = 3
"""
PATHS = [
    "armor.fur.soak",
    "armor.hide",
    "armor.fur",
    "fighters.bob",
    "options.range",
    "options.bodies.blob.faces",
]
PATHS += [
    "weapons.axe.dice",
    "weapons.bow.x",
    "weapons.bow",
    "weapons.club",
    "weapons.club.bands.9",
    "weapons.new",
]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(st.sampled_from(PATHS), st.sampled_from([None, {}, {"x": [1, "#"]}])), st.integers(0, 3)
)
def test_comments_stay_in_place_in_any_layout(changes, goals):
    data = tomllib.loads(LAYOUTS)
    data["goals"] = [data["goals"], data["goals"][1:], data["goals"][:1], [*data["goals"], {"c": 1}]][goals]
    for path, value in changes.items():
        *outer, last = path.split(".")
        table = data
        for key in outer:
            table[key] = table = dict(table.get(key, {}))
        table.pop(last, None) if value is None else table.update({last: value})
    written = rewritten(LAYOUTS, data)
    assert tomllib.loads(written) == data
    stays = {
        "# 1": "fur" in data["armor"],
        "# 3": True,
        "# 5": "club" in data["weapons"],
        "# 6": goals != 1,
        "# 7": goals != 2,
    }
    assert re.findall("^# [13567]", written, re.MULTILINE) == [each for each in stays if stays[each]]
    assert written.index("ann") < written.index("# 3")


@pytest.mark.parametrize("system", STOCK)
def test_the_options_of_a_new_file_work_when_uncommented(system, tmp_path):
    tiltyard.new(system, path := tmp_path / "game.toml")
    stock, text = tiltyard.load(system), path.read_text(encoding="utf-8")
    assert from_text(text, "new").to_json() == stock.to_json()
    game = from_text(re.sub(r"(?m)^# (?=\w+ = )", "", text), "new")
    assert game.options == stock.options
    assert game.data["options"].keys() == stock.to_json()["options"].keys()


def test_a_write_is_whole_or_nothing(tmp_path, monkeypatch):
    files.write(path := tmp_path / "game.toml", "old")
    with pytest.raises(TiltyardError, match="force=True"):
        files.write(path, "new")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        files.write(path, "new", force=True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "text", ["a = " + "[" * 5000, "a." * 50_000 + "a = 1", "[" + '"a".' * 50_000 + "a]"], ids=range(3)
)
def test_deep_toml_is_refused(text):
    with pytest.raises(LimitError):
        phrases.parse(text)
    assert phrases.parse(f"# {text}\na = '{text}'") == {"a": text}


def test_a_number_too_long_to_print():
    with pytest.raises(TiltyardError, match="expected a number"):
        tiltyard.load("pool").set(phrases.assignments(["options.range=0x" + "f" * 4000]))


VALUES = st.recursive(
    st.integers() | st.floats() | st.booleans() | st.dates() | st.text(max_size=5) | st.just("1d6"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(STOCK), st.integers(0, 500), VALUES, st.text(max_size=3))
def test_any_game_file_gives_a_game_or_our_own_error(system, at, value, noise):
    text = tiltyard.load(system).to_toml()
    found = list(re.finditer(r"(?m)^\w+ = (.*)", text))
    start, end = found[at % len(found)].span(1)
    for middle in phrases.toml(value), noise:
        with suppress(TiltyardError):
            assert from_text(text[:start] + middle + text[end:], "game").system


@pytest.mark.parametrize(
    ("plus", "minus"), [("Sword +1", "Sword -1"), ("Sword+1", "Sword-1"), ("+1 Axe", "-1 Axe")]
)
def test_a_bonus_and_a_penalty_make_different_names(plus, minus):
    game = from_text(f'{GAME}[weapons."{plus}"]\ndice = 8\n[weapons."{minus}"]\ndice = 4\n', "game")
    assert [game.fighter("ann", weapon=name.upper()).weapon.dice for name in (plus, minus)] == [8, 4]


def test_a_bonus_may_be_left_out_of_a_name_but_is_never_a_penalty():
    game = from_text(f'{GAME}[weapons."Sword +1"]\ndice = 8\n', "game")
    assert game.fighter("ann,weapon=sword1").weapon.dice == 8
    with pytest.raises(TiltyardError, match="there is no weapon"):
        game.fighter("ann", weapon="Sword -1")
