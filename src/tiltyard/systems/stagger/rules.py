"""A turn of `stagger`."""

from typing import NamedTuple

from tiltyard.rules import Count, Referee, step
from tiltyard.systems import closing
from tiltyard.systems.stagger.fields import TORSO, Effect, Fighter


class Condition(NamedTuple):
    wounds: Count = 0
    staggered: bool = False
    crippled: bool = False
    disarmed: bool = False
    disoriented: bool = False


class Swing(NamedTuple):
    aim: str | None
    penalty: int
    disarmed: bool


class Blow(NamedTuple):
    location: str
    disarmed: bool


class Harm(NamedTuple):
    massive: bool
    effect: Effect | None  # what a wound may be traded for


def start(fighter: Fighter) -> Condition:
    return Condition()


def health(fighter: Fighter, condition: Condition) -> int:
    return fighter.track - condition.wounds


def out(fighter: Fighter, condition: Condition) -> bool:
    return condition.staggered and condition.wounds >= fighter.track


def rest(fighter: Fighter, condition: Condition) -> Condition:
    return Condition(condition.wounds)


def defense(fighter: Fighter, condition: Condition) -> int:
    options = fighter.options
    dropped_shield = fighter.shield if condition.disarmed and options.to_hit == "d20" else 0
    return fighter.defense - dropped_shield - options.prone_penalty * condition.crippled


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, Swing | None]:
    aims = target.shape.aims if target.has_locations else ()
    pace, shoots = (
        (_pace(attacker, now), _shoots(attacker, now.disarmed)) if ref.options.closing else (0, False)
    )
    action = closing.choose_action(ref, pace, shoots, ["attack", *aims], ["recover"] * now.staggered)
    if ref.options.closing and action in closing.MOVES:
        return now, None
    penalty = _penalty(ref, attacker, now)
    if action != "recover":
        return now, Swing(None if action == "attack" else action, penalty, now.disarmed)
    if recover(ref, attacker.martial, attacker.stamina, penalty, now.disoriented):
        return Condition(now.wounds), None
    return now, None


def _pace(fighter: Fighter, now: Condition) -> closing.Length:
    """In yards."""
    inches = 0 if now.crippled else fighter.staggered_move if now.staggered else fighter.move
    return inches * closing.exactly(fighter.options.yards_per_inch)


def _shoots(fighter: Fighter, disarmed: bool) -> bool:
    return not disarmed and bool(fighter.weapon and fighter.weapon.is_ranged)


def _penalty(ref: Referee, fighter: Fighter, now: Condition) -> int:
    staggered = ref.options.staggered_penalty * now.staggered
    full_track = ref.options.full_track_penalty * (now.wounds >= fighter.track)
    return (
        ref.total("penalty", staggered=-staggered, full_track=-full_track) if staggered or full_track else 0
    )


@step
def recover(ref: Referee, martial: int, stamina: int, penalty: int, disoriented: bool) -> bool:
    total = ref.total(
        "recovery",
        skill=skill_roll(ref, martial),
        stamina=stamina,
        penalty=penalty,
        disoriented=-ref.options.disoriented_penalty * disoriented,
    )
    return ref.meets("recovered", total, ref.options.recover_target)


@step
def skill_roll(ref: Referee, ranks: int) -> int:
    if ranks == 0:
        return ref.roll("skill", ref.options.untrained_roll, by="attacker")
    if ref.options.skill_roll == "sum":
        return ref.roll("skill", f"{ranks}d6", by="attacker")
    return ref.dice(
        "skill", ranks, 6, _with_extra_sixes if ref.options.extra_sixes else _highest, by="attacker"
    )


def _highest(faces: tuple[int, ...]) -> int:
    return faces[0]


def _with_extra_sixes(faces: tuple[int, ...]) -> int:
    return faces[0] + faces[1:].count(6)


def strike(ref: Referee, attacker: Fighter, target: Fighter, swing: Swing, defense: int) -> Blow | None:
    if ref.options.range > 0 and not ref.options.closing and not _shoots(attacker, swing.disarmed):
        ref.say("A melee attack cannot reach at this range.")
        return None
    bonus = attacker.attack if ref.options.to_hit == "d20" else attacker.savvy
    if not to_hit(ref, attacker.martial, bonus, swing.penalty, swing.aim not in (None, TORSO), defense):
        return None
    if not target.has_locations:
        return Blow(TORSO, swing.disarmed)
    body = target.shape
    return Blow(ref.note("location", swing.aim or hit_location(ref, body.faces), body.aims), swing.disarmed)


@step
def to_hit(ref: Referee, martial: int, bonus: int, penalty: int, called: bool, defense: int) -> bool:
    if ref.options.to_hit == "d20":
        parts = {"die": ref.roll("d20", ref.options.d20_roll, by="attacker"), "attack": bonus}
        cost = ref.options.called_shot_d20
    else:
        parts = {"skill": skill_roll(ref, martial), "savvy": bonus}
        cost = ref.options.called_shot_d6
    return ref.meets(
        "hit", ref.total("to_hit", **parts, penalty=penalty, called_shot=-cost * called), defense
    )


@step
def hit_location(ref: Referee, faces: tuple[str, ...]) -> str:
    return faces[ref.roll("location_die", f"1d{len(faces)}", by="attacker") - 1]


def damage(ref: Referee, attacker: Fighter, target: Fighter, blow: Blow) -> Harm | None:
    weapon = None if blow.disarmed else attacker.weapon
    dice = weapon.damage if weapon else ref.options.unarmed
    if weapon and weapon.bands:
        dice = weapon.dice_at(closing.distance(ref))
    strength = attacker.strength * (weapon.strength if weapon else 1)
    total = ref.total("damage", dice=ref.roll("damage_dice", dice, by="attacker"), strength=strength)
    soak = target.soak[blow.location]
    if not ref.meets("through_armor", total, soak):
        return None
    massive = ref.meets("massive_damage", total, soak + ref.options.massive_margin)
    return Harm(massive, target.shape.effects.get(blow.location) if target.has_locations else None)


def suffer(ref: Referee, attacker: Fighter, target: Fighter, before: Condition, harm: Harm) -> Condition:
    wounds = ref.total("wounds", already_staggered=int(before.staggered), massive_damage=int(harm.massive))
    after = before._replace(staggered=True)
    if not before.staggered:
        ref.say("The first blow through the armor staggers.")
    if wounds and harm.effect and ref.choose("trade", ["wound", "effect"]) == "effect":
        effect = ref.note("effect", harm.effect, ["crippled", "disarmed", "disoriented"])
        after = after._replace(**{str(effect): True})
        wounds -= 1
    marked = before.wounds + wounds
    clears = ref.options.wound_clears_stagger and before.staggered and not target.mook
    if clears and wounds and marked <= target.track:
        ref.say("The wound ends being staggered.")
        return Condition(marked)
    return after._replace(wounds=min(marked, target.track))
