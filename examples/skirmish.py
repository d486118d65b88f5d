"""Distance, initiative and named endings: a spear holds off a knife."""

from typing import NamedTuple

from tiltyard.rules import Fighter, System, field


class Warrior(Fighter):
    grit: int = field(4, "The blows that it can take.", least=1)
    reach: int = field(0, "How many paces away it can strike.")
    quickness: int = field(0, "Added to initiative.")


class Ground(NamedTuple):
    paces: int


def initiative(ref, fighter, grit):
    return ref.total("initiative", die=ref.roll("initiative_die", "1d6"), quickness=fighter.quickness)


def act(ref, attacker, target, grit):
    if ref.shared.paces <= attacker.reach:
        return grit, "strike"
    ref.shared = Ground(ref.shared.paces - 1)
    return grit, None


system = System(
    name="skirmish",
    fighter=Warrior,
    stock="fighters = { spear = { reach = 2 }, knife = { quickness = 2 } }",
    start=lambda fighter: fighter.grit,
    health=lambda fighter, grit: grit,
    shared=lambda options: Ground(paces=3),
    initiative=initiative,
    initiative_each_round=True,
    act=act,
    strike=lambda ref, attacker, target, intent, guard: ref.roll("harm", "1d4-2"),
    suffer=lambda ref, attacker, target, grit, harm: grit - max(0, harm),
    out=lambda fighter, grit: "felled" if grit <= 0 else "fled" if grit == 1 else False,
)
