"""The damage of a turn that has several weapons, several kinds of model, or mortal wounds.

Each step takes the wounds that the target has left and gives those left after it, so like outcomes merge.
"""

from typing import NamedTuple

from tiltyard.rules import Dice, Referee, step
from tiltyard.systems.wargame import volleys
from tiltyard.systems.wargame.volleys import STRIDE, Attack, Damage, Roll


class Rank(NamedTuple):
    """The target's models of one kind, against one weapon."""

    damage: Damage
    save: Roll


class Fire(NamedTuple):
    """One weapon, as the models of one kind use it."""

    part: str  # the end of its labels
    models: int
    at_once: int
    attack: Attack
    mortal_wounds: Dice | None
    mortal_instead: bool
    ranks: tuple[Rank, ...]  # from the last to fall


class Tally(NamedTuple):
    savable: int
    unsavable: int
    mortal: int


@step
def in_order(ref: Referee, fires: tuple[Fire, ...], left: int) -> int:
    if len(fires) > 1:
        left = in_order(ref, fires[:-1], left)
    return one_weapon(ref, fires[-1], left) if left else 0


@step
def one_weapon(ref: Referee, fire: Fire, left: int) -> int:
    """Its wounds are saved and dealt one at a time, and its mortal wounds come last."""
    left, mortal = ordinary_wounds(ref, fire, left)
    ignore = Roll(fire.ranks[0].damage.ignore_on, "none")
    return max(0, left - mortal + volleys.pool(ref, "ignore_dice", mortal, ignore)[0]) if left else 0


@step
def ordinary_wounds(ref: Referee, fire: Fire, left: int) -> tuple[int, int]:
    """The wounds left, and the mortal wounds still to come."""
    savable, unsavable, mortal = tally(ref, fire._replace(ranks=()))
    left = one_by_one(ref, savable, True, fire.ranks, left)
    return one_by_one(ref, unsavable, False, fire.ranks, left), mortal


@step
def tally(ref: Referee, fire: Fire) -> Tally:
    last = (fire.models - 1) % fire.at_once + 1
    if fire.models == last:
        return handful(ref, fire)
    fire = fire._replace(part=fire.part.removesuffix(volleys.HANDFULS) + volleys.HANDFULS)
    earlier, more = (
        tally(ref, fire._replace(models=fire.models - last)),
        handful(ref, fire._replace(models=last)),
    )
    return Tally(*map(sum, zip(earlier, more, strict=True)))


@step
def handful(ref: Referee, fire: Fire) -> Tally:
    if not fire.mortal_wounds:
        return Tally(*volleys.wounds(ref, fire.models, fire.attack, fire.part), 0)
    number, automatic, critical = critical_hits(ref, fire)
    mortal = volleys.each(ref, "mortal_dice", critical, fire.mortal_wounds)
    mortal = max(0, ref.note(f"mortal_wounds{fire.part}", mortal))
    return Tally(*volleys.roll_wounds(ref, number, automatic, fire.attack, fire.part), mortal)


@step
def critical_hits(ref: Referee, fire: Fire) -> tuple[int, int, int]:
    """The hits that roll to wound, those that need not, and those that were critical."""
    number, automatic, critical = volleys.roll_hits(ref, fire.models, fire.attack, fire.part)
    if fire.mortal_instead:
        return max(0, number + automatic - critical), 0, critical
    return number, automatic, critical


@step
def one_by_one(ref: Referee, wounds: int, may_save: bool, ranks: tuple[Rank, ...], left: int) -> int:
    if not wounds or not left:
        return left
    if wounds > 1:
        last = STRIDE if wounds > STRIDE and wounds % STRIDE == 0 else 1
        return one_by_one(ref, last, may_save, ranks, one_by_one(ref, wounds - last, may_save, ranks, left))
    (damage, save), front = _next_to_fall(ranks, left)
    if may_save and volleys.pool(ref, "save_dice", 1, save)[0]:
        return left
    return left - min(volleys.damage_roll(ref, damage), left if damage.spills else front)


def _next_to_fall(ranks: tuple[Rank, ...], left: int) -> tuple[Rank, int]:
    """The rank of the model that takes the next damage, and the wounds that the model has left."""
    for rank in ranks:
        if left <= rank.damage.models * rank.damage.wounds:
            break
        left -= rank.damage.models * rank.damage.wounds
    return rank, (left - 1) % rank.damage.wounds + 1
