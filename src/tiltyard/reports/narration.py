"""Turns as they were told, for a fight and for a battle."""

from tiltyard.fights.running.narrator import Told
from tiltyard.reports import numbers
from tiltyard.reports.model import Remarks


def turn(told: Told, *closing: str) -> Remarks:
    lines = [f"  {line}" for line in told.lines]
    against = f" against {told.target}" * (told.target != told.attacker)
    return Remarks(f"Round {told.round}: {told.attacker}{against}", [*lines, *told.after, *closing])


def ending(a: str, b: str, outcome: str, rounds: int) -> str:
    length = numbers.counted(rounds, "round")
    endings = {"win": f"{a} wins", "lose": f"{b} wins", "draw": "It is a draw"}
    return (
        f"{endings[outcome]} after {length}." if outcome in endings else f"Both still stand after {length}."
    )
