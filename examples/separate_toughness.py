"""A house rule for `firepower`: each penetration rolls its own Toughness dice, and kills only if all succeed.

In the stock rule every penetration's dice go into one pool, so near misses add up. Compare:

tiltyard attack firepower infantry walker --given penetrations=4
tiltyard attack firepower infantry walker --given penetrations=4 --rules examples/separate_toughness.py
"""

from tiltyard.systems.firepower import system as stock


def kill_roll(ref, penetrations, toughness, firepower, regeneration):
    """All of a penetration's dice succeed if its lowest does. Each success regenerated spoils one kill."""
    kills = ref.successes("kill_dice", penetrations, f"{toughness}d6kl1", firepower)
    return ref.total("deadly_penetrations", rolled=kills, regeneration=-min(regeneration, kills))


# With no new name it stands in for the stock system, so every firepower game file works with it.
system = stock.house_rule(kill_roll=kill_roll)
