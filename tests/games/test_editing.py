"""Edits to a game: merges, removals, nested fields and references."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiltyard
from tiltyard import rules
from tiltyard.games import starters
from tiltyard.games.editable import ConflictError, EditableGame
from tiltyard.games.game import from_text
from tiltyard.games.merge import merged
from tiltyard.games.nesting import nodes
from tiltyard.games.references import map_references

GAME = """format = 1
system = "pool"

# ---- Weapons

# Sharp.
[weapons.sword]
dice = 5  # too few?
# Once it had six.

# Blunt.
[weapons.mace]
# Heavy, too.
dice = 7

[fighters.ann]
weapon = "sword"

# Short fights.
[[goals]]
measure = "rounds"
at_most = 9

# Fair ones.
[[goals]]
table = "weapons"
rows = ["mace", "light", "all"]
forbid = "trap"
"""


def opened(text=GAME):
    return EditableGame(text, tiltyard.load(tomllib.loads(text)["system"]).system)


def changed(changes):
    return from_text(GAME, "game").set(changes).to_toml()


def merging(after, now, before=GAME, **named):
    return merged(*map(opened, (before, after, now)), **named)


@pytest.mark.parametrize(
    ("part", "row", "start", "end"),
    [
        ("weapons", 0, "# Sharp", "# Blunt"),
        ("weapons", 1, "# Blunt", "[fighters"),
        ("goals", 0, "# Short", "# Fair"),
        ("goals", 1, "\n# Fair", None),
    ],
)
def test_a_deleted_row_takes_its_own_comments_and_no_others(part, row, start, end):
    game = opened()
    game.remove(part, row)
    assert game.to_toml() == GAME[: GAME.index(start)] + (GAME[GAME.index(end) :] if end else "")


PATHS = ["weapons.sword.dice", "weapons.mace.dice", "weapons.mace.parry", "options.range", "goals.1.at_most"]
PATHS += ["fighters.ann.cost", "balance.long_fight"]
CHANGES = st.dictionaries(st.sampled_from(PATHS), st.sampled_from([2, 3]))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(CHANGES, CHANGES)
def test_a_merge_gives_what_making_both_sets_of_changes_would(ours, theirs):
    texts = changed(ours), changed(theirs)
    if is_clash := any(theirs.get(path, value) != value for path, value in ours.items()):
        with pytest.raises(ConflictError):
            merging(*texts)
    text = merging(*texts, force=is_clash)
    assert tomllib.loads(text) == tomllib.loads(changed(theirs | ours))
    assert text.count("#") == GAME.count("#")


def test_a_merge_follows_a_rename_on_either_side():
    game = opened()
    game.rename("weapons", "sword", "blade")
    renamed, edited = game.to_toml(), changed({"weapons.sword.dice": 6, "fighters.bob": {"weapon": "sword"}})
    for text in merging(renamed, edited), merging(edited, renamed):
        assert from_text(text, "game").fighters["bob"].weapon.name == "blade"
        assert "# Sharp.\n[weapons.blade]\ndice = 6  # too few?" in text


def test_a_merge_keeps_both_sides_comments_and_tells_goals_apart():
    ours = changed({"goals.1": None})
    theirs = changed({"goals.2.forbid": "dominated"}).replace("# Blunt.", "# Dull.")
    assert merging(ours, theirs) == ours.replace("trap", "dominated").replace("# Blunt.", "# Dull.")
    assert merging(GAME, merging(ours, theirs), before=ours) == theirs  # as Undo does
    with pytest.raises(ConflictError, match="goals, number 1"):
        merging(ours, changed({"goals.1.at_most": 3}))


def test_references_to_a_deleted_row_are_found_where_they_stand():
    game = opened(
        GAME + '\n[balance]\nreference = "ann,weapon=mace"\nlocked = ["weapons.mace", "weapons.*.dice"]\n'
    )
    assert game.dangling() == []
    game.remove("weapons", "mace")
    places = [("balance", "reference"), ("balance", "locked"), ("goals", 1, "rows")]
    assert [fault.path for fault in game.dangling()] == places


@pytest.mark.parametrize("name", ["stagger", "bruise", "pool", "firepower", "hitpoints", "wargame"])
def test_no_stock_game_has_a_dangling_reference(name):
    assert opened(tiltyard.load(name).to_toml()).dangling() == []


def test_none_leaves_a_location_bare():
    suit = tiltyard.load("stagger").fighter("joe,armor={everywhere=chain,head=none}").armor
    assert {at: [each.name for each in layers] for at, layers in suit.items()} == {
        "everywhere": ["chain"],
        "head": [],
    }


class Action(rules.Fields):
    weapon: rules.Weapon
    times: int = rules.field(1, least=1)
    label: str = ""
    then: "tuple[Action, ...]" = ()


class Hero(rules.Fighter):
    actions: tuple[Action, ...] = ()


def test_a_list_of_records_is_described_and_its_references_found_at_any_depth():
    actions = nodes(Hero)["actions"]
    assert actions.item.blank({"weapons": {"axe": {}}}) == {"weapon": "axe"}
    data = {
        "fighters": {"ann": {"actions": [{"weapon": "axe", "label": "axe", "then": [{"weapon": "axe"}]}]}}
    }
    map_references(data, nodes(Hero), lambda at, table, name: f"{table}:{name}")
    expected = {"weapon": "weapons:axe", "label": "axe", "then": [{"weapon": "weapons:axe"}]}
    assert data["fighters"]["ann"]["actions"] == [expected]


def test_a_clash_in_one_line_of_the_rules_keeps_the_other_sides_other_lines():
    before = starters.text_of("d20")
    ours = before.replace("attack = 2 ", "attack = 3 ")
    theirs = before.replace("attack = 2 ", "attack = 9 ").replace("/ 4", "/ 2")
    theirs = theirs.replace("    strength = 0 ", "    luck = 1\n    strength = 1 ")  # the very next line

    def merge(force):
        games = (EditableGame(text, from_text(text, "game").system) for text in (before, ours, theirs))
        return merged(*games, force=force)

    with pytest.raises(ConflictError):
        merge(False)
    assert merge(True) == theirs.replace("attack = 9 ", "attack = 3 ")
