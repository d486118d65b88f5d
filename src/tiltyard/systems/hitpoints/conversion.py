"""From a game of `hitpoints` to its written rules, which have the ordinary attack and no other action."""

import re

from tiltyard import names
from tiltyard.language.program import word_key
from tiltyard.systems.conversion import Conversion
from tiltyard.systems.hitpoints.fields import Fighter


def convert(to: Conversion) -> None:
    to.refuse_fields("actions", "death_saves", "morale", "rest_dice", "rest_die", "saves", "targeting")
    to.take_options("save_roll", "morale_roll", "morale_at")
    if to.take_options("targeting"):
        to.refuse("it sets the option targeting, which the written rules lack.")
    to.rename_starts(hit_points="hp")
    _check_goals(to)
    fighters = to.game.fighters
    weapons = [*to.game.weapons.values(), *(each.wielded for each in fighters.values())]
    for one, other in ((each.kind, each.extra_kind) for each in weapons):
        if one != other and word_key(one) == word_key(other):
            to.refuse(f'"{one}" and "{other}" are one kind of damage, so spell them alike.')
    kinds = sorted({kind for each in weapons for kind in (each.kind, each.extra_kind)})
    for name, fighter in fighters.items():
        if fighter.ignores_criticals:
            to.data["fighters"][name]["immune_to_criticals"] = True
        for kind in (each for each in kinds if fighter.share_of(each) != _share_as_written(fighter, each)):
            to.refuse(
                f'written rules match kinds of damage word for word, so spell "{kind}" as one kind, and just '
                f"as the fighter {names.quoted(name)} lists it."
            )


def _check_goals(to: Conversion) -> None:
    """The system's label `hit` is about a turn's first attack, and the text's is about each of them."""
    game = to.game
    more = max([0, *(each.extra_attacks for each in game.weapons.values())])
    for goal in game.goals:
        if "hit" not in (*goal.given, *re.findall(r"\w+", goal.measure or "")):
            continue
        name = goal.attacker or game.balance.reference or next(iter(game.fighters), "")
        one = goal.table != "fighters" and names.match(name.partition(",")[0], game.fighters)
        attackers = [game.fighters[one]] if one else game.fighters.values()
        if "attacks" in name or any(each.attacks + more > 1 for each in attackers):
            to.refuse(
                'a goal uses "hit" where there are several attacks in a turn, and it would then '
                "mean each of them."
            )


def _share_as_written(fighter: Fighter, kind: str) -> object:
    options = fighter.options
    immune, resists, weak = (
        word_key(kind) in map(word_key, each)
        for each in (fighter.immune, fighter.resists, fighter.vulnerable)
    )
    return (
        0
        if immune
        else (options.resisted_share if resists else 1) * (options.vulnerable_share if weak else 1)
    )
