"""From a game of `hitpoints` to its written rules, which have the ordinary attack and no other action."""

from typing import Any

from tiltyard import names
from tiltyard.errors import NotWrittenError
from tiltyard.language.program import word_key
from tiltyard.systems.hitpoints.fields import Fighter

UNWRITTEN = ("actions", "death_saves", "morale", "rest_dice", "rest_die", "saves", "targeting")
UNWRITTEN_OPTIONS = ("save_roll", "morale_roll", "morale_at", "targeting")


def convert(game: Any, data: dict[str, Any]) -> None:
    """Fit a copy of a game's data to the text, or say what the text would get wrong."""
    if game.options.targeting != "weakest":
        raise NotWrittenError("it sets the option targeting, which the written rules lack.")
    weapons = [*game.weapons.values(), *(each.wielded for each in game.fighters.values())]
    for one, other in ((each.kind, each.extra_kind) for each in weapons):
        if one != other and word_key(one) == word_key(other):
            raise NotWrittenError(f'"{one}" and "{other}" are one kind of damage, so spell them alike.')
    kinds = sorted({kind for each in weapons for kind in (each.kind, each.extra_kind)})
    for name, fighter in game.fighters.items():
        _check(name, fighter, kinds)
        row = data["fighters"][name] = {
            key: x for key, x in data["fighters"][name].items() if key not in UNWRITTEN
        }
        row |= {"immune_to_criticals": True} if fighter.ignores_criticals else {}


def _check(name: str, fighter: Fighter, kinds: list[str]) -> None:
    for field in UNWRITTEN:
        if getattr(fighter, field) != Fighter.model_fields[field].default:
            raise NotWrittenError(
                f"the fighter {names.quoted(name)} has {field}, which the written rules lack."
            )
    for kind in kinds:
        if fighter.share_of(kind) != _share_as_written(fighter, kind):
            raise NotWrittenError(
                f'written rules match kinds of damage word for word, so spell "{kind}" as one kind, and just '
                f"as the fighter {names.quoted(name)} lists it."
            )


def _share_as_written(fighter: Fighter, kind: str) -> object:
    options, lists = fighter.options, (fighter.immune, fighter.resists, fighter.vulnerable)
    immune, resists, weak = (word_key(kind) in map(word_key, each) for each in lists)
    return (
        0
        if immune
        else (options.resisted_share if resists else 1) * (options.vulnerable_share if weak else 1)
    )
