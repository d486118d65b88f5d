"""Reports and errors are worded for the command line. This rewords them for a page that has controls."""

import re
from collections.abc import Callable, Mapping

from tiltyard import names

Wording = Callable[[str], str]

ADVICE = {
    r"^this game": "This game",
    r"Simulate it instead[^:\n]*:\s+tiltyard battle .*": "Simulate it under Battle instead.",
    r'add --map "[^"]*"': "choose that under Columns",
    r', or name one with --map "[^"]*"': "",
    r'--map "[^"]*=note" keeps': 'The heading "Notes" would keep',
    r'Match one with --map "([^"]*)=(\w+)"': r'To match one, change the heading "\1" to "\2"',
    r" ?Or match your own headings with --map .*": "",
    r"\[\[goals\]\]": "goals",
    r"balance\.ranges and balance\.locked": "the ranges and locked cells under Goals",
    r"balance\.ranges": "the ranges under Goals",
}
GEAR = {"weapon": "with", "armor": "in"}


def plainly(text: str) -> str:
    for pattern, words in ADVICE.items():
        text = re.sub(pattern, words, text)
    return text


def of_paths(text: str) -> str:
    """`a.weapon.wounds_on-=1` is "A's weapon wounds on -1"."""

    def in_words(found: re.Match[str]) -> str:
        owner = "" if found[1] == "options" else f"{found[1].upper()}'s "
        return owner + names.words(found[2].replace(".", " ")) + (f" {found[3]}" if found[3] else "")

    return re.sub(r"\b([abAB]|options)((?:\.[a-z_]\w*)+)(?:([-+])=)?", in_words, plainly(text))


def of_sides(text: str) -> str:
    """`3*hero,weapon=Mace+thug` is "3 x hero with Mace + thug"."""
    text = re.sub(r',(weapon|armor)=(?:"([^"]*)")?', lambda m: f" {GEAR[m[1]]} {m[2] or ''}", plainly(text))
    return re.sub(r"(?<=\S)\+(?=\d+\*|[^\W\d])", " + ", text).replace("*", " \u00d7 ")


def of_fighter(name: str, changes: Mapping[str, object]) -> str:
    """As in "hero with Mace in Chainmail"."""
    parts = (f"{GEAR.get(field) or f'with {names.words(field)}'} {value}" for field, value in changes.items())
    return " ".join([name, *parts])
