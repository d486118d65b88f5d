"""A turn of `pool`."""

from typing import Literal, NamedTuple

from tiltyard.rules import Count, Referee, step
from tiltyard.systems import closing
from tiltyard.systems.pool.fields import CARDS, CLASSES, Card, Defense, Fighter, Options


class Condition(NamedTuple):
    left: Count
    bleeding: bool = False
    stunned: bool = False
    prone: bool = False
    unbalanced: bool = False
    funny_bone: bool = False
    crippled: bool = False
    focus: Count = 0
    tests: Count = 0
    out: bool = False
    ending: str = ""  # if it is out, and the rules say how


class Harm(NamedTuple):
    wounds: int
    card: Card | None


OUT = Condition(left=0, out=True)
SET_BY_CARD = {
    "bleeding": "bleeding",
    "stunned": "stunned",
    "knockdown": "prone",
    "unbalance": "unbalanced",
    "funny_bone": "funny_bone",
    "crippled": "crippled",
}


def start(fighter: Fighter) -> Condition:
    return Condition(left=fighter.wounds, focus=fighter.focus)


def health(fighter: Fighter, condition: Condition) -> int:
    return condition.left


def out(fighter: Fighter, condition: Condition) -> bool | str:
    return condition.ending or condition.out


def rest(fighter: Fighter, condition: Condition) -> Condition:
    left = max(condition.left, min(fighter.options.rest_wounds, fighter.wounds))
    return Condition(left=left, crippled=condition.crippled, focus=condition.focus)


def hindrances(fighter: Fighter, now: Condition, prone: bool) -> dict[str, int]:
    """What a fighter's condition adds to its attack and defense pulls."""
    options = fighter.options
    return {
        "hurt": _hurt(fighter, now),
        "prone": -options.prone_penalty * prone,
        "disabled_limb": -options.limb_penalty * (now.funny_bone or now.crippled),
    }


def _hurt(fighter: Fighter, now: Condition) -> int:
    return -fighter.options.hurt_penalty if now.left <= fighter.hurt_at else 0


def guard(fighter: Fighter, now: Condition) -> int:
    return sum(hindrances(fighter, now, now.prone).values())


# A wake test can fall to either fighter.
PULLED_BY: dict[str, Literal["attacker", "target"]] = {
    "attack_pull": "attacker",
    "defense_pull": "target",
    "big_blow_pull": "target",
}


def pull(ref: Referee, label: str) -> int:
    return ref.draw(label, dict(enumerate(ref.options.deck)), by=PULLED_BY.get(label))


@step
def physical_test(ref: Referee, label: str, physical: int, hurt: int, tests: int) -> bool:
    card = pull(ref, f"{label}_pull")
    earlier = -ref.options.wake_penalty * tests
    total = ref.total(f"{label}_total", pull=card, physical=physical, hurt=hurt, earlier_tests=earlier)
    return ref.meets(f"{label}_passed", total, ref.options.pass_mark)


def wake_test(ref: Referee, fighter: Fighter, now: Condition) -> Condition:
    passed = physical_test(ref, "wake_test", fighter.physical, _hurt(fighter, now), now.tests)
    return now._replace(tests=now.tests + 1) if passed else OUT


def initiative(ref: Referee, fighter: Fighter, now: Condition) -> int:
    return ref.note("speed", fighter.wielded.speed) if fighter.wielded.speed else 0


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, int | None]:
    """The intent is what the attacker's condition adds to its pull."""
    if now.left == 0 and (now := wake_test(ref, attacker, now)).out:
        return now, None
    began_prone = now.prone
    now, attacks = _gather_wits(ref, now, not ref.options.closing or _move(ref, attacker, now))
    now = now._replace(stunned=False, prone=False, unbalanced=False)
    if now.bleeding and now.left > 0:
        ref.say("It bleeds.")
        now = now._replace(left=max(0, now.left - ref.options.bleeding_wounds))
        if now.left == 0:
            now = wake_test(ref, attacker, now)
    if now.out or not attacks:
        return now, None
    hindered = hindrances(attacker, now, began_prone)
    return now, ref.total("hindrance", **hindered) if any(hindered.values()) else 0


def _move(ref: Referee, fighter: Fighter, now: Condition) -> bool:
    """Move, and say whether that leaves the fighter an action with the foe in reach."""

    def reaches(distance: float) -> bool:
        return distance == 0 or fighter.wielded.ranged

    stays = now.prone or closing.choose_move(ref, fighter.pace, reaches, run=None) == "stand"
    return reaches(closing.distance(ref)) and (stays or not (now.unbalanced or now.left == 0))


def _gather_wits(ref: Referee, now: Condition, may_attack: bool) -> tuple[Condition, bool]:
    """Spend Focus, and say whether the fighter attacks."""
    if now.prone and (now.unbalanced or now.left == 0):
        ref.say("Standing up takes the whole turn.")
        return now, False
    if now.stunned:
        if not (may_attack and now.focus) or ref.choose("stunned", ["focus", "wait"]) == "wait":
            ref.say(f"Stunned, it loses {'its action' if ref.options.closing else 'the turn'}.")
            return now, False
        now = now._replace(focus=now.focus - 1)
    if now.funny_bone and not now.crippled and now.focus and ref.choose("limb", ["focus", "bear"]) == "focus":
        now = now._replace(funny_bone=False, focus=now.focus - 1)
    return now, may_attack


def strike(ref: Referee, attacker: Fighter, target: Fighter, hindrance: int, guard: int) -> int | None:
    """The blow is the number of dice that a good hit adds."""
    weapon = attacker.wielded
    if ref.options.range > 0 and not ref.options.closing and not weapon.ranged:
        ref.say("A melee attack cannot reach at this range.")
        return None
    defense, by = target.dodge, "dodge"
    parry = None if weapon.ranged else target.parry
    fits = CLASSES.index(weapon.class_) <= CLASSES.index(target.wielded.parries_up_to)
    if parry and fits and parry > defense and ref.chance("open_to_parry", ref.options.parry_chance):
        defense, by = parry, "parry"
    attack = (attacker.combat, weapon.attack, hindrance)
    return to_hit(ref, attack, (target.combat, guard), defense, by)


@step
def to_hit(
    ref: Referee, attack: tuple[int, int, int], guard: tuple[int, int], defense: Defense, by: str
) -> int | None:
    combat, weapon, hindrance = attack
    ours = ref.total(
        "attack", pull=pull(ref, "attack_pull"), combat=combat, weapon=weapon, hindrance=hindrance
    )
    combat, hindrance = guard
    parts = {"pull": pull(ref, "defense_pull"), "combat": combat, by: defense.modifier}
    theirs = ref.total("defense", **parts, hindrance=hindrance)
    if ours == theirs:
        ref.say(f"This {by} {'wins' if defense.wins_ties else 'loses'} ties.")
    if not ref.meets("hit", ours, theirs + defense.wins_ties):
        return None
    return sum(ours - theirs >= lead for lead in ref.options.good_hit)


def damage(ref: Referee, attacker: Fighter, target: Fighter, good_hit: int) -> Harm | None:
    options: Options = ref.options
    weapon, armor = attacker.wielded, target.worn
    halves = weapon.armor_piercing and options.piercing == "halve_soak"
    lowers = weapon.armor_piercing and options.piercing == "wounds_on"
    soak = int(armor.soak * options.piercing_share) if halves else armor.soak
    if halves:
        ref.say(f"Armor piercing cuts the soak to {soak}.")
    off_dice = options.soak_from == "dice"
    dice = ref.total(
        "dice", weapon=weapon.dice, bonus=attacker.bonus_dice, good_hit=good_hit, soak=-soak * off_dice
    )
    wounds_on = ref.total(
        "wounds_on",
        armor=armor.against(weapon.pierce),
        weapon=weapon.wounds_on,
        armor_piercing=-options.piercing_step * lowers,
    )
    wounds_on = min(max(wounds_on, options.lowest_wounds_on), options.highest_wounds_on)
    dice = max(dice, options.least_dice * off_dice)
    return roll_damage(ref, dice, wounds_on, weapon.fixed, 0 if off_dice else soak)


@step
def roll_damage(ref: Referee, dice: int, wounds_on: int, fixed: int, soak: int) -> Harm | None:
    successes, tens = ref.counts("damage_dice", dice, "d10", wounds_on, 10, by="attacker")
    successes, tens = ref.note("successes", successes), ref.note("tens", tens)
    dealt = max(0, successes + fixed - soak)
    card = draw_card(ref, tens, tens * 2 > (dealt if ref.options.majority_of == "wounds" else successes))
    extra = tens * ref.options.extra_damage * (card == "extra_damage")
    stopped = min(soak, successes + fixed + extra)
    wounds = ref.total("wounds", successes=successes, fixed=fixed, extra_damage=extra, soak=-stopped)
    ref.note("through_armor", wounds > 0)
    card = None if card == "extra_damage" else card
    return Harm(wounds, card) if wounds > 0 or card else None


@step
def draw_card(ref: Referee, tens: int, majority: bool) -> Card | None:
    options: Options = ref.options
    critical = ref.note("critical", majority and tens >= options.critical_tens)
    effect = ref.note("effect", majority and not critical and tens >= options.effect_tens)
    deck = options.critical_cards if critical else options.effect_cards if effect else {}
    card = ref.draw("card_drawn", deck, by="attacker") if any(deck.values()) else None
    return ref.note("card", card, (None, *CARDS))


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Condition, harm: Harm) -> Condition:
    wounds, card = harm
    if card == "killed":
        return OUT._replace(ending="dead")
    changes = {SET_BY_CARD[card]: True} if card else {}
    now = now._replace(left=max(0, now.left - wounds), **changes)  # type: ignore[arg-type]
    if wounds and now.left == 0 and (now := wake_test(ref, target, now)).out:
        return now
    if wounds >= target.big_blow and not physical_test(
        ref, "big_blow", target.physical, _hurt(target, now), 0
    ):
        return now._replace(prone=True, stunned=True)
    return now
