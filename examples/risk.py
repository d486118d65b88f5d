"""A battle in the board game RISK, where one roll can cost both sides armies.

tiltyard duel risk attacker defender --rules examples/risk.py
tiltyard duel risk attacker,armies=10 defender,armies=5 --rules examples/risk.py
"""

from tiltyard import rules
from tiltyard.rules import System, field

STOCK = """
[fighters.attacker]
armies = 3

[fighters.defender]
armies = 3
defends = true
"""


class Force(rules.Fighter):
    armies: int = field(1, "The armies that fight, not counting the one that stays home.", least=1)
    defends: bool = field(False, "It rolls up to two dice and wins ties. Otherwise it rolls up to three.")

    def dice(self, armies):
        return min(armies, 2 if self.defends else 3)


def exchange(ref, us, them, our_dice, their_dice):
    """One throw by both sides, which is one round. Dice pair from the top, and the lower of a pair loses."""
    pairs = list(zip(ref.dice("our_dice", our_dice, 6), ref.dice("their_dice", their_dice, 6), strict=False))
    won = sum(ours > theirs or (ours == theirs and us.defends) for ours, theirs in pairs)
    return ref.note("our_losses", len(pairs) - won), ref.note("their_losses", won)


system = System(
    name="risk",
    about="Up to three dice against up to two, paired from the top, with ties to the defender.",
    fighter=Force,
    stock=STOCK,
    start=lambda force: force.armies,
    health=lambda force, armies: armies,
    health_name="armies",
    guard=lambda force, armies: force.dice(armies),
    exchange=exchange,
    suffer=lambda ref, attacker, target, armies, losses: armies - losses,
)
