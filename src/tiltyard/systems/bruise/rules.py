"""A turn of `bruise`."""

from typing import NamedTuple

from tiltyard.rules import Count, Dice, Referee, step
from tiltyard.systems import closing
from tiltyard.systems.bruise.fields import Fighter, Options, Protection, Weapon


class Condition(NamedTuple):
    bruises: Count = 0
    wounds: Count = 0


Harm = Condition  # a blow deals so many of each


def start(fighter: Fighter) -> Condition:
    return Condition()


def health(fighter: Fighter, condition: Condition) -> int:
    return fighter.wound_track - condition.wounds


def rest(fighter: Fighter, condition: Condition) -> Condition:
    return Condition(wounds=max(0, condition.wounds - fighter.options.rest_heals))


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, bool | None]:
    if not ref.options.closing:
        return now, True
    return now, closing.choose_action(
        ref, attacker.pace, attacker.wielded.ranged, ["attack"]
    ) == "attack" or None


def strike(ref: Referee, attacker: Fighter, target: Fighter, intent: bool, guard: None) -> str | None:
    """The blow is the location struck."""
    if ref.options.range > 0 and not ref.options.closing and not attacker.wielded.ranged:
        ref.say("A melee attack cannot reach at this range.")
        return None
    return hit_location(ref, target.cover) if to_hit(ref, attacker.attack, target.defense) else None


@step
def to_hit(ref: Referee, attack: int, defense: int) -> bool:
    die = ref.roll("attack_roll", ref.options.attack_roll, by="attacker")
    return ref.meets("hit", ref.total("to_hit", die=die, attack=attack), defense)


@step
def hit_location(ref: Referee, cover: tuple[int, ...]) -> str | None:
    faces: tuple[str, ...] = ref.options.locations
    face = ref.roll("location_die", f"1d{len(faces)}", by="attacker")
    if len(cover) > 0 and ref.note("stopped_by_cover", face in cover):
        return None
    return ref.note("location", faces[face - 1], tuple(dict.fromkeys(faces)))


def dice_against(weapon: Weapon, worn: Protection, options: Options) -> Dice | str:
    """A slash keeps its highest dice on bare flesh, and its lowest on metal."""
    plain = weapon.damage.simple
    if weapon.kind != "slash" or plain is None or (worn.armored and not worn.metal):
        return weapon.damage
    count, sides, plus = plain
    return f"{count + options.slash_dice}d{sides}{'kl' if worn.metal else 'kh'}{count}" + f"{plus:+}" * bool(
        plus
    )


def damage(ref: Referee, attacker: Fighter, target: Fighter, location: str) -> Harm | None:
    weapon, worn = attacker.wielded, target.protection[location]
    rolled = ref.roll("damage_dice", dice_against(weapon, worn, ref.options), by="attacker")
    total = ref.total("damage", dice=rolled, strength=attacker.strength_bonus)
    if total <= 0:
        ref.say("Damage of 0 or less does nothing.")
        return None
    if ref.options.harm == "tracks":
        return marks(ref, total, worn.soak, location, weapon.kind == "bludgeon")
    soak = ref.note("soak", worn.soak)
    if not ref.note("through_armor", total > soak):
        return None
    return Harm(wounds=max(0, ref.total("hit_points", damage=total, soak=-soak)))


@step
def marks(ref: Referee, damage: int, soak: int, location: str, bludgeon: bool) -> Harm:
    """What a blow marks on the tracks."""
    options: Options = ref.options
    if bludgeon and soak:
        ref.say("A bludgeon ignores soak.")
    soak = ref.note("soak", 0 if bludgeon else soak)
    if not ref.meets("through_armor", damage, soak + (options.tie == "bruise")):
        ref.say("The armor turns the blow into a bruise.")
        return Harm(bruises=max(0, ref.note("bruises", options.soaked_deals)))
    extra = ref.meets("extra_damage", damage, soak + options.extra_margin)
    parts = {
        "blow": options.blow_deals,
        "vital_location": options.vital.get(location, 0),
        "extra_damage": int(extra),
    }
    dealt = max(0, ref.total("bruises" if bludgeon else "wounds", **parts))
    return Harm(bruises=dealt) if bludgeon else Harm(wounds=dealt)


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Condition, harm: Harm) -> Condition:
    bruises = min(harm.bruises, max(0, target.bruise_track - now.bruises))
    overflow = harm.bruises - bruises
    if overflow:
        ref.say("Its bruise track is full, so this one wounds.")
    return Condition(now.bruises + bruises, min(now.wounds + harm.wounds + overflow, target.wound_track))
