"""What can happen to a fighter of `hitpoints`: wounds, effects, dying, fleeing, and rest.

A house rule may keep a condition of its own. Only its `hit_points` is then read.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from tiltyard.rules import Count, Dice, Referee, step
from tiltyard.systems.hitpoints.abilities import REST_DICE
from tiltyard.systems.hitpoints.fields import Fighter

ADVANTAGE, DISADVANTAGE = 1, 2  # the edges that an attack can have, as bits
OWN_EDGES = {"advantage": ADVANTAGE, "disadvantage": DISADVANTAGE}
ATTACKERS_EDGES = {"exposed": ADVANTAGE, "helpless": ADVANTAGE, "guarded": DISADVANTAGE}
SETTLED = 3  # death saves of one kind


@dataclass(frozen=True)
class Effect:
    name: str
    turns: int  # of its bearer's, or 0 for no limit
    ends_on: tuple[int, int] | None = None  # the bonus of the save that ends it, and what that must meet

    def __str__(self) -> str:
        return self.name


class Condition(NamedTuple):
    hit_points: Count
    spent: tuple[str, ...] = ()  # a name for each use
    effects: tuple[Effect, ...] = ()
    successes: Count = 0  # of its death saves
    failures: Count = 0
    morale: Literal["untested", "held", "fled"] = "untested"


class Guard(NamedTuple):
    edges: int  # that attacks on it have


class Rout(NamedTuple):
    """A side's morale roll."""

    roll: int


def has_actions(fighter: Fighter) -> bool:
    return fighter.has_actions


def how_out(fighter: Fighter, now: Condition) -> str | None:
    if type(now) is not Condition:
        return None
    if now.hit_points > 0:
        return "fled" if now.morale == "fled" else None
    if fighter.death_saves:
        return "dead" if now.failures >= SETTLED else "down"
    return "dead" if fighter.morale is not None else None


def uses(fighter: Fighter, now: Condition) -> dict[str, int]:
    return {name: limit - now.spent.count(name) for name, limit in fighter.limits.items()}


def guard(fighter: Fighter, now: Condition) -> Guard | None:
    found = type(now) is Condition and edges(now, ATTACKERS_EDGES)
    return Guard(found) if found else None


def edges(now: Condition, of: dict[str, int]) -> int:
    return sum({of.get(each.name, 0) for each in now.effects})


def hurt(now: Condition, lost: int) -> Condition:
    if type(now) is not Condition:
        return Condition(max(0, now.hit_points - lost))
    if lost >= now.hit_points:
        return Condition(0, now.spent, (), now.successes, now.failures, now.morale)
    return now._replace(hit_points=now.hit_points - lost)


def healed(fighter: Fighter, now: Condition, points: int) -> Condition:
    """Any healing clears the death saves."""
    total = min(fighter.hit_points, now.hit_points + points)
    if type(now) is not Condition:
        return Condition(total)
    return now._replace(hit_points=total, successes=0, failures=0) if total > 0 else now


def regenerated(ref: Referee, fighter: Fighter, now: Condition) -> Condition:
    if not fighter.regeneration or now.hit_points >= fighter.hit_points:
        return now
    ref.say(f"It regenerates up to {fighter.regeneration}.")
    return healed(fighter, now, fighter.regeneration)


def spend(now: Condition, *names: str) -> Condition:
    return now._replace(spent=tuple(sorted([*now.spent, *filter(None, names)])))


def regain(now: Condition, *names: str) -> Condition:
    spent = list(now.spent)
    for name in filter(None, names):
        spent.remove(name)
    return now._replace(spent=tuple(spent))


def affected(now: Condition, effects: tuple[Effect, ...]) -> Condition:
    """An effect replaces one of the same name."""
    by_name = {each.name: each for each in (*now.effects, *effects)}
    return now._replace(effects=tuple(by_name[name] for name in sorted(by_name)))


def after_a_turn(ref: Referee, now: Condition) -> Condition:
    """Its effects, a turn older."""
    kept = []
    for effect in now.effects:
        if effect.turns == 1 or (effect.ends_on and saving_throw(ref, *effect.ends_on, "attacker")):
            ref.say(f'The effect "{effect}" ends with this turn.')
        else:
            kept.append(replace(effect, turns=max(0, effect.turns - 1)))
    return now._replace(effects=tuple(kept))


@step
def saving_throw(ref: Referee, bonus: int, needed: int, by: Literal["attacker", "target"]) -> bool:
    total = ref.total("save", dice=ref.roll("save_roll", ref.options.save_roll, by=by), bonus=bonus)
    return ref.meets("saved", total, needed)


@step
def death_save(ref: Referee, successes: int, failures: int) -> tuple[int, int, int]:
    """The hit points, successes and failures that follow it."""
    roll = ref.roll("death_save", "1d20", by="attacker")
    if roll == 20:
        ref.say("It gets up with 1 hit point.")
        return 1, 0, 0
    if roll < 10:
        return 0, successes, min(SETTLED, failures + 1 + (roll == 1))
    if successes + 1 == SETTLED:
        ref.say("It is steady, and rolls no more.")
        return 0, SETTLED, 0
    return 0, successes + 1, failures


def after_morale(ref: Referee, fighter: Fighter, now: Condition, rout: Rout) -> Condition:
    """One who is down cannot flee, and is not tested again if it gets up."""
    if fighter.morale is None or now.morale != "untested":
        return now
    if not now.hit_points:
        ref.say("One who is down cannot flee.")
        return now._replace(morale="held")
    return now._replace(morale="held" if ref.meets("holds", fighter.morale, rout.roll) else "fled")


def rest(fighter: Fighter, now: Condition) -> Condition:
    """What passes between any two fights. The dying are steadied, and one who fled comes back."""
    if type(now) is Condition:
        now = Condition(
            now.hit_points, _still_spent(fighter, now, "fight"), (), SETTLED * (not now.hit_points)
        )
    regenerates = fighter.regeneration and now.hit_points > 0
    return healed(fighter, now, fighter.hit_points if regenerates else fighter.options.rest_heals)


def recover(ref: Referee, fighter: Fighter, now: Condition, length: str) -> Condition:
    """In a short rest it spends rest dice while it is down, or an average one would not be wasted."""
    if length == "long":
        return Condition(fighter.hit_points)
    if type(now) is not Condition:
        return now
    now = now._replace(spent=_still_spent(fighter, now, "short_rest"))
    left = fighter.rest_dice - now.spent.count(REST_DICE)
    if left <= 0 or fighter.rest_die is None:
        return now
    total, unspent = rest_dice(ref, fighter.rest_die, now.hit_points, fighter.hit_points, left)
    return spend(healed(fighter, now, total - now.hit_points), *[REST_DICE] * (left - unspent))


@step
def rest_dice(ref: Referee, die: Dice, hit_points: int, most: int, left: int) -> tuple[int, int]:
    """The hit points and the dice that are left after a short rest."""
    if not left or (hit_points and most - hit_points < max(1.0, float(die.distribution().mean))):
        return hit_points, left
    return rest_dice(ref, die, min(most, hit_points + max(0, ref.roll("rest_die", die))), most, left - 1)


def _still_spent(fighter: Fighter, now: Condition, per: str) -> tuple[str, ...]:
    if not now.spent:
        return ()
    back = [each.name for each in fighter.actions if each.per == per or each.recharge]
    return tuple(name for name in now.spent if name not in back)
