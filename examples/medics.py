"""Actions aimed at allies: a medic raises a fallen friend, and still shoots."""

from tiltyard.rules import Action, Fighter, System, field


class Soldier(Fighter):
    medic: bool = field(False, "It can raise an ally who is down.")


def act(ref, attacker, target, grit):
    if grit and attacker.medic and ref.at_least(1, "allies_down"):
        return grit, Action("mend", at="allies", reaches_down=True, then="shoot")
    return grit, "shoot" if grit else None


def strike(ref, attacker, target, intent, guard):
    return -1 if intent == "mend" else ref.roll("harm", "1d3-1")


system = System(
    name="medics",
    fighter=Soldier,
    stock="fighters = { private = {}, doc = { medic = true } }",
    start=lambda fighter: 4,
    health=lambda fighter, grit: grit,
    act=act,
    act_again=lambda ref, attacker, target, grit, then: (grit, then),
    strike=strike,
    suffer=lambda ref, attacker, target, grit, harm: max(0, grit - harm),
    how_out=lambda fighter, grit: None if grit else "down",
)
