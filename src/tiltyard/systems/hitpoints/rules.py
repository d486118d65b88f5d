"""A turn of `hitpoints`. `turns` picks the actions of a fighter that has them, and this resolves each."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any, NamedTuple

from tiltyard.rules import Ratio, Referee, step
from tiltyard.systems.hitpoints import conditions, turns
from tiltyard.systems.hitpoints.abilities import Aim, Damage, Hit
from tiltyard.systems.hitpoints.conditions import Condition, Effect, Guard, Rout
from tiltyard.systems.hitpoints.conditions import rest as rest
from tiltyard.systems.hitpoints.fields import Fighter, Options
from tiltyard.systems.hitpoints.turns import Use


class Blow(NamedTuple):
    hits: int  # not counting the critical ones
    criticals: int


class Landed(NamedTuple):
    """The blow of an action."""

    use: Use
    is_critical: bool


class Harm(NamedTuple):
    """What an action does, if that is more than hit points lost."""

    lost: int
    healed: int
    effects: tuple[Effect, ...]
    kills_at: tuple[tuple[int, int], ...] = ()  # ranges of the target's hit points at which it dies outright


class Part(NamedTuple):
    """A hit's damage of one kind."""

    hits: tuple[Hit | int, ...]
    after_save: Ratio | int
    share: Ratio | int


class Protection(NamedTuple):
    reduction: str
    piercing: int
    share: Ratio | int


def start(fighter: Fighter) -> Condition:
    return Condition(fighter.hit_points)


def health(fighter: Fighter, condition: Condition) -> int:
    return condition.hit_points


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, Any]:
    """The intent of an ordinary attack is True."""
    if attacker.has_actions or (type(now) is Condition and now.effects):
        return turns.begin(ref, attacker, now)
    if attacker.regeneration:
        now = conditions.regenerated(ref, attacker, now)
    if ref.options.closing and not turns.move(ref, attacker, attacker.wielded.reaches):
        return now, None
    return now, True


def strike(ref: Referee, attacker: Fighter, target: Fighter, intent: Any, guard: Guard | None) -> Any:
    if type(intent) is Rout:
        return intent
    use = intent if type(intent) is Use else None
    edges = (use.edges if use else 0) | (guard.edges if type(guard) is Guard else 0)
    if use and use.place != turns.ALL_ATTACKS:
        return _strike_once(ref, attacker, target, use, edges)
    if not ref.options.closing and not attacker.wielded.reaches(ref.options.range):
        ref.say(
            f"{'The weapon' if attacker.wielded.ranged else 'A melee attack'} cannot reach at this range."
        )
        return None
    aim = attacker.moves[-1].aims[edges] if edges else attacker.aim
    blow = attacks(ref, attacker.attacks_a_turn, aim, target.full_defense)
    return blow if any(blow) else None


def _strike_once(ref: Referee, attacker: Fighter, target: Fighter, use: Use, edges: int) -> Any:
    move = attacker.moves[use.place]
    if not move.aims:
        return Landed(use, False)
    blow = to_hit(ref, use.number, move.aims[edges], target.full_defense)
    if not any(blow):
        return None
    is_plain = move.action.is_ordinary and not move.action.extra_damage and not use.riders
    return blow if is_plain else Landed(use._replace(number=1, edges=0), blow.criticals > 0)


@step
def attacks(ref: Referee, number: int, aim: Aim, defense: int) -> Blow:
    if number == 0:
        return Blow(0, 0)
    earlier = attacks(ref, number - 1, aim, defense)
    last = to_hit(ref, number, aim, defense)
    return Blow(earlier.hits + last.hits, earlier.criticals + last.criticals)


@step
def to_hit(ref: Referee, number: int, aim: Aim, defense: int) -> Blow:
    """One attack. Its labels carry its number in the turn, from the second on."""
    options: Options = ref.options
    tag = f"_{number}" * (number > 1)
    penalty = options.later_attack_penalty * (number - 1)
    hit, threat = attack_roll(ref, "", tag, aim, penalty, defense)
    if not hit or options.critical == "none":
        return Blow(int(hit), 0)
    if threat and options.confirm_criticals:
        threat, _ = attack_roll(ref, "confirming_", tag, aim, penalty, defense)
    return Blow(0, 1) if ref.note(f"critical{tag}", threat) else Blow(1, 0)


@step
def attack_roll(ref: Referee, lead: str, tag: str, aim: Aim, penalty: int, defense: int) -> tuple[bool, bool]:
    """Whether a roll hits, and whether it is good enough for a critical."""
    options: Options = ref.options
    natural = ref.roll(f"{lead}attack_roll{tag}", aim.dice, by="attacker")
    if options.defense_roll.text != "0":
        rolled = ref.roll(f"{lead}defense_roll{tag}", options.defense_roll, by="target")
        defense = ref.total(f"{lead}defense{tag}", dice=rolled, defense=defense)
    parts = {"attack": aim.attack, "weapon": aim.weapon, "armor": aim.armor, "later_attack": -penalty}
    if options.roll_under:
        ours, theirs = ref.total(f"{lead}roll_under{tag}", **parts, defense=-defense), natural
    else:
        ours, theirs = ref.total(f"{lead}to_hit{tag}", dice=natural, **parts), defense
    better = -1 if options.roll_under else 1

    def reaches(mark: int | None, way: int) -> bool:
        return mark is not None and way * (natural - mark) >= 0

    if reaches(options.always_misses, -better) or reaches(options.always_hits, better):
        hit = not reaches(options.always_misses, -better)
        ref.say(f"A natural {natural} always {'hits' if hit else 'misses'}.")
        hit = ref.note(f"{lead}hit{tag}", hit)
    else:
        hit = ref.meets(f"{lead}hit{tag}", ours, theirs + (options.ties == "miss"))
    by_margin = options.critical_margin is not None and ours - theirs >= options.critical_margin
    return hit, by_margin or reaches(aim.critical_on, better)


def damage(ref: Referee, attacker: Fighter, target: Fighter, blow: Any) -> Any:
    """The harm of an ordinary attack is the hit points lost."""
    if type(blow) in (Landed, Rout):
        return blow if type(blow) is Rout else _action_harm(ref, attacker, target, blow)
    weapon = attacker.wielded
    if attacker.second_damage:
        parts = attacker.moves[-1].damage
        plain, worse = (_parts(target, [(each, None, 1) for each in parts], x) for x in (False, True))
        mixed = (plain,) * blow.hits + (worse,) * blow.criticals
        return _harm(ref, target, mixed, Protection(target.full_reduction, weapon.piercing, 1))
    protection = Protection(target.full_reduction, weapon.piercing, target.share_of(weapon.kind))
    critical = attacker.hit if target.ignores_criticals else attacker.critical_hit
    hits = (attacker.hit,) * blow.hits + (critical,) * blow.criticals
    if target.death_saves:
        return _harm(ref, target, hits, protection)
    return all_damage(ref, hits, protection, target.hit_points) or None


def _harm(ref: Referee, target: Fighter, hits: tuple[Any, ...], protection: Protection) -> int | Harm | None:
    """What hits of several parts come to, or any hits on a fighter with death saves."""
    if not target.death_saves:
        return mixed_hits(ref, hits, protection.reduction, protection.piercing, target.hit_points) or None
    harm = hit_by_hit(ref, hits, protection, target.hit_points)
    return harm if harm.kills_at else harm.lost or None


@step
def hit_by_hit(ref: Referee, hits: tuple[Any, ...], protection: Protection, most: int) -> Harm:
    """A hit kills outright if it takes the target to 0 with `most`, its full hit points, left over."""
    lost, _, _, kills_at = hit_by_hit(ref, hits[:-1], protection, most) if len(hits) > 1 else Harm(0, 0, ())
    if type(hits[-1]) is Hit:
        taken = damage_roll(ref, hits[-1], protection)
    else:
        taken = mixed_hits(ref, hits[-1:], protection.reduction, protection.piercing, 2 * most)
    if lost < most < taken:
        kills_at += ((lost + 1, min(most, lost + taken - most)),)
    return Harm(min(most, lost + taken), 0, (), kills_at)


def _action_harm(ref: Referee, attacker: Fighter, target: Fighter, blow: Landed) -> int | Harm | None:
    """The action and each of its riders may allow a save, deal damage, and have an effect."""
    use, main = blow.use, attacker.moves[blow.use.place].action
    dealt, effects = list[tuple[Damage, int | None, Ratio | int]](), list[Effect]()
    for move in (attacker.moves[place] for place in (use.place, *use.riders)):
        action = move.action
        if action is not main:
            ref.say(f"It adds {action.name}.")
        save = None if action.save is None else (target.save_bonus(action.save_with), action.save)
        is_saved = save is not None and conditions.saving_throw(ref, *save, "target")
        left = 1 if not is_saved else Fraction(1, 2) if action.on_save == "half" else 0
        for each, rolled in zip_longest(move.damage, use.rolled):
            dealt.append((each, rolled, left if each.is_saved else 1))
        if action.effect != "none" and not is_saved and target.share_of(action.effect):
            turns_left = int(not action.save_ends) if action.turns is None else action.turns
            effects.append(Effect(action.effect, turns_left, save if action.save_ends else None))
    parts, piercing = _parts(target, dealt, blow.is_critical), attacker.wielded.piercing * main.is_ordinary
    harm = _harm(ref, target, (parts,), Protection(target.full_reduction, piercing, 1))
    healed = max(0, ref.roll("healing", main.heals, by="attacker")) if main.heals else 0
    if not healed and not effects:
        return harm
    harm = harm if isinstance(harm, Harm) else Harm(harm or 0, 0, ())
    return harm._replace(healed=healed, effects=tuple(effects))


def _parts(
    target: Fighter, dealt: Sequence[tuple[Damage, int | None, Ratio | int]], is_critical: bool
) -> tuple[Part, ...]:
    """Gather a hit's damage by its kind. Each comes with its total if rolled, and what a save leaves."""
    found: dict[tuple[str, Ratio | int], list[Hit | int]] = {}
    for each, rolled, left in dealt:
        hit = each.critical if is_critical and not target.ignores_criticals else each.hit
        kind = each.kind or dealt[0][0].kind
        if left and target.share_of(kind):
            found.setdefault((kind, left), []).append(hit if rolled is None else rolled)
    return tuple(Part(tuple(hits), left, target.share_of(kind)) for (kind, left), hits in found.items())


@step
def mixed_hits(
    ref: Referee, hits: tuple[tuple[Part, ...], ...], reduction: str, piercing: int, most: int
) -> int:
    """What hits of several parts take off."""
    earlier = mixed_hits(ref, hits[:-1], reduction, piercing, most) if len(hits) > 1 else 0
    if not hits[-1]:
        return earlier
    taken, _ = mixed_damage(ref, hits[-1], reduction, piercing)
    return min(most, earlier + ref.note("damage_taken", max(taken, ref.options.minimum_damage, 0)))


@step
def mixed_damage(ref: Referee, parts: tuple[Part, ...], reduction: str, piercing: int) -> tuple[int, int]:
    """What the parts of one hit take off, and the reduction that they have not used up."""
    if not parts:
        return 0, max(0, ref.roll("reduction", reduction, by="target") - piercing) if reduction else 0
    taken, stops = mixed_damage(ref, parts[:-1], reduction, piercing)
    total = int(summed_damage(ref, parts[-1].hits) * parts[-1].after_save)
    return taken + int(max(0, total - stops) * parts[-1].share), max(0, stops - total)


@step
def summed_damage(ref: Referee, hits: tuple[Hit | int, ...]) -> int:
    earlier = summed_damage(ref, hits[:-1]) if len(hits) > 1 else 0
    return earlier + (hits[-1] if isinstance(hits[-1], int) else _rolled(ref, hits[-1]))


@step
def all_damage(ref: Referee, hits: tuple[Hit, ...], protection: Protection, most: int) -> int:
    earlier = all_damage(ref, hits[:-1], protection, most) if len(hits) > 1 else 0
    return min(most, earlier + damage_roll(ref, hits[-1], protection))


@step
def damage_roll(ref: Referee, hit: Hit, protection: Protection) -> int:
    """What one hit takes off."""
    total = _rolled(ref, hit)
    if not protection.reduction and protection.share == 1 and total >= ref.options.minimum_damage:
        return total
    return damage_taken(ref, total, protection)


def _rolled(ref: Referee, hit: Hit) -> int:
    dice = ref.roll("damage_dice", hit.dice, by="attacker")
    multiplied = int(max(0, dice + hit.bonus) * (hit.multiplier - 1) // 1)
    if hit.rolls > 1:
        again = ref.roll("repeated_dice", "+".join([f"({hit.dice})"] * (hit.rolls - 1)), by="attacker")
        multiplied = again + hit.bonus * (hit.rolls - 1)
    extra = ref.roll("critical_dice", hit.critical_dice, by="attacker") if hit.critical_dice else 0
    return max(0, ref.total("damage", dice=dice, bonus=hit.bonus, critical=multiplied + extra))


@step
def damage_taken(ref: Referee, damage: int, protection: Protection) -> int:
    if protection.share == 0:
        ref.say("The target is immune.")
        return 0
    reduction = ref.roll("reduction", protection.reduction, by="target") if protection.reduction else 0
    stopped = min(damage, max(0, reduction - protection.piercing))
    shared = int((damage - stopped) * protection.share)
    parts = {
        "damage": damage,
        "reduction": -stopped,
        "resisted" if protection.share < 1 else "vulnerable": shared - (damage - stopped),
        "minimum_damage": max(0, ref.options.minimum_damage - shared),
    }
    return max(0, ref.total("damage_taken", **parts))


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Condition, harm: Any) -> Condition:
    if type(harm) is int and type(now) is Condition and harm < now.hit_points:
        # Most of a duel's work is here, and this is three times as quick as `_replace`.
        return tuple.__new__(Condition, (now.hit_points - harm, *now[1:]))
    if type(harm) is Rout:
        return conditions.after_morale(ref, target, now, harm)
    if type(harm) is Harm:
        now = conditions.healed(target, now, harm.healed) if harm.healed else now
        if type(now) is Condition and any(low <= now.hit_points <= high for low, high in harm.kills_at):
            ref.say("The damage left over reaches its full hit points, and kills it outright.")
            return Condition(0, now.spent, failures=conditions.SETTLED)
        return conditions.hurt(conditions.affected(now, harm.effects) if harm.effects else now, harm.lost)
    return conditions.hurt(now, harm)
