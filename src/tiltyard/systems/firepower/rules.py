"""A turn of `firepower`, in which a whole unit shoots or strikes."""

from typing import NamedTuple

from tiltyard.rules import Count, Dice, Referee, step
from tiltyard.systems import closing, units
from tiltyard.systems.firepower.fields import Fighter, Options, Stance, Weapon


class Condition(NamedTuple):
    models: Count


class Moving(NamedTuple):
    """The condition with closing, when a stance lasts only until the unit's next turn."""

    models: Count
    gone_to_ground: bool = False
    at_the_double: bool = False


Now = Condition | Moving


class Salvo(NamedTuple):
    """The intent of a unit with several weapons."""

    weapons: tuple[tuple[int, int, int], ...]  # a kind of model, the place of its weapon, and its number


class Majority(NamedTuple):
    """The guard of a unit whose models differ."""

    stance: Stance | None
    armor: int
    toughness: int


class Shots(NamedTuple):
    shots: int
    die: Dice | str
    hit_on: int
    save_on: int


class Fire(NamedTuple):
    """One weapon, as all the models that have it use it."""

    shots: tuple[Shots, ...]
    toughness: int
    firepower: int | None
    strength: int
    regeneration: int


class Kills(NamedTuple):
    """In place of a number of penetrations, where the kill rolls have already been made."""

    models: int


def start(fighter: Fighter) -> Now:
    models = fighter.all_models
    return Moving(models, *fighter.stance) if fighter.options.closing else Condition(models)


def guard(fighter: Fighter, now: Now) -> Stance | Majority | None:
    stance = Stance(now.gone_to_ground, now.at_the_double) if isinstance(now, Moving) else None
    if not fighter.other_models or not now.models:
        return stance
    models = _survivors(fighter, now.models)
    kinds = [(fighter.kinds[place], models[place]) for place in fighter.casualty_order]
    armor = units.majority((kind.armor, number) for kind, number in kinds)
    return Majority(stance, armor, units.majority((kind.toughness, number) for kind, number in kinds))


def _survivors(unit: Fighter, left: int) -> list[int]:
    return units.survivors([kind.models for kind in unit.kinds], unit.casualty_order, left)


def rest(fighter: Fighter, now: Now) -> Now:
    return Moving(now.models, *fighter.stance) if isinstance(now, Moving) else now


def health(fighter: Fighter, condition: Now) -> int:
    return condition.models


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Now) -> tuple[Now, int | Salvo | None]:
    """The intent is the number of models that attack, if they are alike and have one weapon."""
    if attacker.other_models or attacker.other_weapons:
        return _salvo(ref, attacker, now)
    if not ref.options.closing:
        return now, now.models
    move, after = _move(ref, attacker, attacker.weapon, now)
    return after, now.models if _may_use(ref, attacker.weapon, move) else None


def _salvo(ref: Referee, unit: Fighter, now: Now) -> tuple[Now, Salvo | None]:
    """Every weapon that reaches is used. The first that the unit still has decides how it moves."""
    carried = {
        (kind, place, number): weapon
        for kind, number in enumerate(_survivors(unit, now.models))
        for place, weapon in enumerate(unit.kinds[kind].weapons)
        if number and weapon.shots
    }
    move = "stand"
    if ref.options.closing and carried:
        move, now = _move(ref, unit, next(iter(carried.values())), now)
    used = tuple(each for each, weapon in carried.items() if _may_use(ref, weapon, move))
    if not used and move == "stand":
        ref.say("No weapon can reach at this range.")
    return now, Salvo(used) if used else None


def _move(ref: Referee, unit: Fighter, weapon: Weapon, now: Now) -> tuple[str, Moving]:
    move = closing.choose_move(ref, unit.move, weapon.reaches, run="at_the_double", others=["go_to_ground"])
    if move == "at_the_double":
        closing.advance(ref, ref.options.at_the_double_moves * unit.move)
    return move, Moving(now.models, move == "go_to_ground", move == "at_the_double")


def _may_use(ref: Referee, weapon: Weapon, move: str) -> bool:
    on_the_move = move in ("advance", "retreat") and (ref.options.shoot_on_the_move or not weapon.is_ranged)
    return (move == "stand" or on_the_move) and weapon.reaches(closing.distance(ref))


def strike(
    ref: Referee, attacker: Fighter, target: Fighter, models: int | Salvo, guard: Stance | Majority | None
) -> int | Kills | None:
    """The blow is the number of penetrations, if both units are of one kind and there is one weapon."""
    if not isinstance(models, Salvo) and not isinstance(guard, Majority):
        return (
            volley(ref, *_shots(ref, attacker, attacker.weapon, models, target, guard, target.armor, ""))
            or None
        )
    stance, armor, toughness = (
        guard if isinstance(guard, Majority) else (guard, target.armor, target.toughness)
    )
    weapons = models.weapons if isinstance(models, Salvo) else [(0, 0, models)]
    pooled: dict[Weapon, list[Shots]] = {}
    for number, (kind, place, count) in enumerate(weapons, 1):
        own, part = attacker.kinds[kind], f"_{number}" * (number > 1)
        shots = _shots(ref, own, own.weapons[place], count, target, stance, armor, part)
        pooled.setdefault(own.weapons[place], []).append(shots)
    fires = tuple(
        Fire(
            tuple(shots),
            toughness + target.ground.toughness * x.is_ranged,
            x.firepower,
            x.strength or 0,
            target.regeneration,
        )
        for x, shots in pooled.items()
    )
    kills = min(ref.note("kills", all_weapons(ref, fires, target.all_models)), target.all_models)
    return Kills(kills) if kills > 0 else None


def _shots(
    ref: Referee,
    attacker: Fighter,
    weapon: Weapon,
    models: int,
    target: Fighter,
    stance: Stance | None,
    armor: int,
    part: str,
) -> Shots:
    """`part` ends the labels of each weapon after the first."""
    options: Options = ref.options
    inches, stance = closing.distance(ref), stance or target.stance
    reaches = weapon.reaches(inches)
    if not reaches:
        ref.say("The weapon cannot reach at this range.")
    shots = max(0, ref.note(f"shots{part}", models * weapon.shots * reaches))
    evasion = target.evasion
    if weapon.is_ranged:
        awkward = options.range_evasion * weapon.is_awkward(inches)
        evasion = ref.total(f"evasion{part}", **target.evasion_in(stance), range=awkward)
        height = _height(options, target.height - attacker.height)
        armor = max(armor, ref.total(f"cover_value{part}", **target.cover_in(stance), height=height))
    hit_on = ref.note(f"hit_on{part}", options.needed(attacker.skill, evasion))
    save_on = ref.note(f"save_on{part}", options.needed_to_save(armor, weapon.penetration))
    if hit_on > 6 and options.long_shot and weapon.is_ranged:
        ref.say("Only a long shot can hit.")
        return Shots(shots, options.long_shot_dice, options.long_shot_needs, save_on)
    return Shots(shots, "d6", hit_on, save_on)


def _height(options: Options, above: int) -> int:
    return options.higher_cover if above > 0 else options.lower_cover if above < 0 else 0


@step
def volley(ref: Referee, shots: int, die: Dice | str, hit_on: int, save_on: int) -> int:
    """The penetrations that so many shots make."""
    return saves(ref, to_hit(ref, shots, die, hit_on), save_on)


@step
def to_hit(ref: Referee, shots: int, die: Dice | str, hit_on: int) -> int:
    return max(
        0, ref.note("hits", ref.successes("hit_dice", shots, die, hit_on, by="attacker") if shots else 0)
    )


@step
def saves(ref: Referee, hits: int, save_on: int) -> int:
    """The hits that are not saved."""
    saved = ref.successes("save_dice", hits, "d6", save_on, by="target") if hits and save_on <= 6 else 0
    return max(0, ref.total("penetrations", hits=hits, saved=-saved))


@step
def all_weapons(ref: Referee, fires: tuple[Fire, ...], most: int) -> int:
    """The models that several weapons kill."""
    earlier = all_weapons(ref, fires[:-1], most) if len(fires) > 1 else 0
    return min(most, earlier + one_weapon(ref, fires[-1]))


@step
def one_weapon(ref: Referee, fire: Fire) -> int:
    penetrations = all_volleys(ref, fire.shots)
    return max(0, _kills(ref, penetrations, *fire[1:])) if penetrations else 0


@step
def all_volleys(ref: Referee, shots: tuple[Shots, ...]) -> int:
    return (all_volleys(ref, shots[:-1]) if len(shots) > 1 else 0) + volley(ref, *shots[-1])


def damage(ref: Referee, attacker: Fighter, target: Fighter, penetrations: int | Kills) -> int | None:
    """The harm is the number of models killed."""
    if isinstance(penetrations, Kills):
        return penetrations.models
    weapon = attacker.weapon
    terrain = target.ground.toughness if weapon.is_ranged else 0
    toughness = ref.total("toughness", toughness=target.toughness, terrain=terrain)
    kills = _kills(ref, penetrations, toughness, weapon.firepower, weapon.strength or 0, target.regeneration)
    return max(0, min(ref.note("kills", kills), target.models)) or None


def _kills(
    ref: Referee, penetrations: int, toughness: int, firepower: int | None, strength: int, regeneration: int
) -> int:
    if toughness <= 0:
        ref.say("At Toughness 0, every penetration kills.")
        return penetrations
    if firepower is not None:
        return kill_roll(ref, penetrations, toughness, firepower, regeneration)
    return assault_roll(ref, penetrations, toughness, strength, regeneration)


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
    rolled = ref.successes("kill_dice", dice, "d6", needed, by="attacker")
    return ref.total("successes", rolled=rolled, regeneration=-min(regeneration, rolled))


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Now, kills: int) -> Now:
    return now._replace(models=max(0, now.models - kills))
