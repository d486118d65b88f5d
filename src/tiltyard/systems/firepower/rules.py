"""A turn of `firepower`, in which a whole unit shoots or strikes."""

from typing import NamedTuple

from tiltyard.rules import Count, Dice, Referee, step
from tiltyard.systems import closing
from tiltyard.systems.firepower.fields import Fighter, Options, Stance


class Condition(NamedTuple):
    models: Count


class Moving(NamedTuple):
    """The condition with closing, when a stance lasts only until the unit's next turn."""

    models: Count
    gone_to_ground: bool = False
    at_the_double: bool = False


Now = Condition | Moving


def start(fighter: Fighter) -> Now:
    return Moving(fighter.models, *fighter.stance) if fighter.options.closing else Condition(fighter.models)


def guard(fighter: Fighter, now: Now) -> Stance | None:
    return Stance(now.gone_to_ground, now.at_the_double) if isinstance(now, Moving) else None


def rest(fighter: Fighter, now: Now) -> Now:
    return Moving(now.models, *fighter.stance) if isinstance(now, Moving) else now


def health(fighter: Fighter, condition: Now) -> int:
    return condition.models


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Now) -> tuple[Now, int | None]:
    """The intent is the number of models that attack."""
    if not ref.options.closing:
        return now, now.models
    weapon = attacker.weapon
    may_move_and_attack = ref.options.shoot_on_the_move or not weapon.is_ranged
    move = closing.choose_move(
        ref, attacker.move, weapon.reaches, run="at_the_double", others=["go_to_ground"]
    )
    if move == "at_the_double":
        closing.advance(ref, ref.options.at_the_double_moves * attacker.move)
    attacks = move == "stand" or (move in ("advance", "retreat") and may_move_and_attack)
    after = Moving(now.models, gone_to_ground=move == "go_to_ground", at_the_double=move == "at_the_double")
    return after, now.models if attacks and weapon.reaches(closing.distance(ref)) else None


def strike(ref: Referee, attacker: Fighter, target: Fighter, models: int, guard: Stance | None) -> int | None:
    """The blow is the number of penetrations."""
    options: Options = ref.options
    weapon = attacker.weapon
    inches, stance = closing.distance(ref), guard or target.stance
    reaches = weapon.reaches(inches)
    if not reaches:
        ref.say("The weapon cannot reach at this range.")
    shots = max(0, ref.note("shots", models * weapon.shots * reaches))
    evasion, protection = target.evasion, target.armor
    if weapon.is_ranged:
        awkward = options.range_evasion * weapon.is_awkward(inches)
        evasion = ref.total("evasion", **target.evasion_in(stance), range=awkward)
        height = _height(options, target.height - attacker.height)
        protection = max(protection, ref.total("cover_value", **target.cover_in(stance), height=height))
    hit_on = ref.note("hit_on", options.needed(attacker.skill, evasion))
    save_on = ref.note("save_on", options.needed_to_save(protection, weapon.penetration))
    if hit_on > 6 and options.long_shot and weapon.is_ranged:
        ref.say("Only a long shot can hit.")
        return volley(ref, shots, options.long_shot_dice, options.long_shot_needs, save_on) or None
    return volley(ref, shots, "d6", hit_on, save_on) or None


def _height(options: Options, above: int) -> int:
    return options.higher_cover if above > 0 else options.lower_cover if above < 0 else 0


@step
def volley(ref: Referee, shots: int, die: Dice | str, hit_on: int, save_on: int) -> int:
    """The penetrations that so many shots make."""
    return saves(ref, to_hit(ref, shots, die, hit_on), save_on)


@step
def to_hit(ref: Referee, shots: int, die: Dice | str, hit_on: int) -> int:
    return max(0, ref.note("hits", ref.successes("hit_dice", shots, die, hit_on) if shots else 0))


@step
def saves(ref: Referee, hits: int, save_on: int) -> int:
    """The hits that are not saved."""
    saved = ref.successes("save_dice", hits, "d6", save_on) if hits and save_on <= 6 else 0
    return max(0, ref.total("penetrations", hits=hits, saved=-saved))


def damage(ref: Referee, attacker: Fighter, target: Fighter, penetrations: int) -> int | None:
    """The harm is the number of models killed."""
    weapon = attacker.weapon
    terrain = target.ground.toughness if weapon.is_ranged else 0
    toughness = ref.total("toughness", toughness=target.toughness, terrain=terrain)
    if toughness <= 0:
        ref.say("At Toughness 0, every penetration kills.")
        kills = penetrations
    elif weapon.firepower is not None:
        kills = kill_roll(ref, penetrations, toughness, weapon.firepower, target.regeneration)
    else:
        kills = assault_roll(ref, penetrations, toughness, weapon.strength or 0, target.regeneration)
    return max(0, min(ref.note("kills", kills), target.models)) or None


@step
def kill_roll(ref: Referee, penetrations: int, toughness: int, firepower: int, regeneration: int) -> int:
    """The models that shooting kills. Every penetration's Toughness dice go into one pool."""
    return _successes(ref, penetrations * toughness, firepower, regeneration) // toughness


@step
def assault_roll(ref: Referee, penetrations: int, toughness: int, strength: int, regeneration: int) -> int:
    """The models that an assault kills."""
    kill_on = ref.note("kill_on", ref.options.needed_in_assault(strength, toughness))
    return _successes(ref, penetrations, kill_on, regeneration)


def _successes(ref: Referee, dice: int, needed: int, regeneration: int) -> int:
    rolled = ref.successes("kill_dice", dice, "d6", needed)
    return ref.total("successes", rolled=rolled, regeneration=-min(regeneration, rolled))


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Now, kills: int) -> Now:
    return now._replace(models=max(0, now.models - kills))
