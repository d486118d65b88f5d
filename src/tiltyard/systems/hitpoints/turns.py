"""What a fighter of `hitpoints` does with its turn: it goes down its list of actions."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tiltyard.rules import Action, Referee
from tiltyard.systems.hitpoints import closing, conditions
from tiltyard.systems.hitpoints.abilities import MOST_TARGETS, Move
from tiltyard.systems.hitpoints.conditions import OWN_EDGES, SETTLED, Condition, Rout
from tiltyard.systems.hitpoints.fields import Fighter

ALL_ATTACKS = -1  # in place of a move: the ordinary attacks of a fighter without actions, all on one foe
AFTER_MORALE = "after morale"  # in place of a Turn


class Use(NamedTuple):
    """The intent of one action."""

    place: int  # among the fighter's moves
    edges: int = 0
    number: int = 1  # among the turn's attacks
    riders: tuple[int, ...] = ()
    rolled: tuple[int, ...] = ()  # damage that is rolled once for several targets


class Turn(NamedTuple):
    """How far a turn has come."""

    edges: int  # from the effects that it began with
    taken: frozenset[str] = frozenset()  # "action" and "bonus", once they are
    place: int = 0  # the next move to consider
    repeats: int = 0  # of that move so far
    follows: bool = False  # whether a move that is `with_above` may be made
    attacks: int = 0
    ridden: tuple[int, ...] = ()  # a rider for each hit that it has added to
    unspent: tuple[str, ...] = ()  # uses to give back, since their riders' attack missed


def begin(ref: Referee, fighter: Fighter, now: Condition) -> tuple[Condition, Any]:
    if now.hit_points <= 0:
        if now.successes < SETTLED:
            hit_points, successes, failures = conditions.death_save(ref, now.successes, now.failures)
            now = now._replace(hit_points=hit_points, successes=successes, failures=failures)
        if not now.hit_points:
            return now, None
    may_rout = fighter.morale is not None and now.morale == "untested"
    if may_rout and ref.at_least(ref.options.morale_at, "percent_lost"):
        rout = Rout(ref.roll("morale_roll", ref.options.morale_roll, by="attacker"))
        return now, Action(rout, at="side", targets=MOST_TARGETS, reaches_down=True, then=AFTER_MORALE)
    return _take_turn(ref, fighter, now)


def act_again(
    ref: Referee, fighter: Fighter, target: Fighter, now: Condition, then: Any
) -> tuple[Condition, Any]:
    if then == AFTER_MORALE:
        return _take_turn(ref, fighter, now)
    return _next_action(ref, fighter, conditions.regain(now, *then.unspent), then._replace(unspent=()))


def targeting(fighter: Fighter) -> str:
    return fighter.targeting or fighter.options.targeting


def move(ref: Referee, fighter: Fighter, reaches: Callable[[float], bool]) -> bool:
    """Move, and say whether an attack follows."""
    if closing.choose_move(ref, fighter.pace, reaches) == "run":
        closing.advance(ref, 2 * fighter.pace)
        return False
    return reaches(closing.distance(ref))


def _take_turn(ref: Referee, fighter: Fighter, now: Condition) -> tuple[Condition, Any]:
    now = _recharged(ref, fighter, conditions.regenerated(ref, fighter, now))
    is_stunned = any(each.name in ("stunned", "helpless") for each in now.effects)
    if is_stunned:
        ref.say("It loses its turn.")
    turn, now = Turn(conditions.edges(now, OWN_EDGES)), conditions.after_a_turn(ref, now)
    if is_stunned:
        return now, None
    if ref.options.closing and not move(ref, fighter, _reach(ref, fighter, now)):
        turn = turn._replace(taken=frozenset(["action"]))
    if fighter.actions:
        return _next_action(ref, fighter, now, turn)
    return now, None if turn.taken else Use(ALL_ATTACKS, turn.edges) if turn.edges else True


def _recharged(ref: Referee, fighter: Fighter, now: Condition) -> Condition:
    for action in fighter.actions:
        needed = action.recharge if action.name in now.spent else None
        if needed and ref.meets("recharged", ref.roll("recharge_die", "1d6", by="attacker"), needed):
            now = conditions.regain(now, action.name)
    return now


def _reach(ref: Referee, fighter: Fighter, now: Condition) -> Callable[[float], bool]:
    """It comes near enough for any main action that applies."""
    main = [each for each in fighter.moves if each.action.timing == "action" and each.times]
    reach = max((each.reach for each in main if _applies(ref, fighter, now, each)), default=0)
    return lambda distance: distance <= reach


def _next_action(ref: Referee, fighter: Fighter, now: Condition, turn: Turn) -> tuple[Condition, Any]:
    for place in range(turn.place, len(fighter.moves)):
        each, repeats = fighter.moves[place], turn.repeats * (place == turn.place)
        timing = each.action.timing
        is_made = bool(repeats) or (_has_time(turn, each) and _applies(ref, fighter, now, each))
        is_made = is_made and closing.distance(ref) <= each.reach
        if not repeats and timing not in ("with_above", "rider"):
            turn = turn._replace(follows=is_made)
        if is_made:
            if not repeats:
                now = conditions.spend(now, each.spends)
                turn = turn._replace(taken=turn.taken | ({timing} & {"action", "bonus"}))
                if each.action.name:
                    ref.say(f"It uses {each.action.name}.")
            return _action(ref, fighter, now, turn._replace(place=place, repeats=repeats))
    return now, None


def _has_time(turn: Turn, each: Move) -> bool:
    timing = each.action.timing
    return each.times > 0 and (
        turn.follows if timing == "with_above" else timing not in ("rider", *turn.taken)
    )


def _is_left(fighter: Fighter, now: Condition, each: Move) -> bool:
    return not each.spends or now.spent.count(each.spends) < fighter.limits[each.spends]


def _applies(ref: Referee, fighter: Fighter, now: Condition, each: Move) -> bool:
    action, is_hurt = each.action, 2 * now.hit_points <= fighter.hit_points
    if not _is_left(fighter, now, each) or (action.when == "hurt" and not is_hurt):
        return False
    if action.whom == "self" and any(effect.name == action.effect for effect in now.effects):
        return False
    if action.foes > 1 and not ref.at_least(action.foes, "foes"):
        return False
    if action.when == "alone" and ref.at_least(1, "allies"):
        return False
    if action.when in ("ally_down", "ally_hurt"):
        return ref.at_least(1, "allies_down" if action.when == "ally_down" else "allies_hurt")
    if action.when == "ally_stands":
        return ref.at_least(1, "allies")
    if action.heals:  # it waits until there is someone to heal
        return (is_hurt and action.whom != "allies") or (
            action.whom != "self" and ref.at_least(1, "allies_hurt")
        )
    return action.whom != "allies" or ref.at_least(1, "allies")


def _action(ref: Referee, fighter: Fighter, now: Condition, turn: Turn) -> tuple[Condition, Action]:
    """Make the move at the turn's place, once. Riders are paid for now, and given back on a miss."""
    each, use = fighter.moves[turn.place], Use(turn.place)
    action, riders = each.action, list[int]()
    if each.aims:
        for place, rider in enumerate(fighter.moves):
            may_ride = rider.action.timing == "rider" and turn.ridden.count(place) < rider.times
            if may_ride and action.targets == 1 and _applies(ref, fighter, now, rider):
                riders.append(place)
                now = conditions.spend(now, rider.spends)
        turn = turn._replace(attacks=turn.attacks + 1)
        use = Use(turn.place, turn.edges | conditions.edges(now, OWN_EDGES), turn.attacks, tuple(riders))
    elif action.targets > 1:
        use = use._replace(
            rolled=tuple(
                max(0, ref.roll("damage_dice", x.hit.dice, by="attacker") + x.hit.bonus) for x in each.damage
            )
        )
    is_last = turn.repeats + 1 == each.times
    turn = turn._replace(place=turn.place + is_last, repeats=0 if is_last else turn.repeats + 1)
    goes_on = not is_last or any(
        _has_time(turn, x) and _is_left(fighter, now, x) for x in fighter.moves[turn.place :]
    )
    unspent = tuple(filter(None, (fighter.moves[place].spends for place in riders)))
    missed = turn._replace(unspent=unspent) if goes_on or unspent else None
    landed = turn._replace(ridden=(*turn.ridden, *riders)) if riders and missed else None
    return now, Action(use, action.whom, action.targets, bool(action.heals), missed, landed)
