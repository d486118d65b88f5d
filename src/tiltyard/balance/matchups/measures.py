"""What can be measured of two sides.

A **measure**, such as "win" or "lost", names the kind of bout that it needs, and reads one figure and its
margin from that bout's figures.
"""

import math
from dataclasses import dataclass, replace

from tiltyard import names
from tiltyard.balance.matchups import racing
from tiltyard.balance.matchups.bouts import Figures, Kind, Study
from tiltyard.fights.method import Z, interval


@dataclass(frozen=True)
class Measure:
    name: str
    kind: Kind
    words: str  # "{health}" stands for the system's word for it
    is_chance: bool = False
    in_battles: bool = False  # only a simulated battle gives it, even of one against one
    study: Study = ""
    on_even_terms: bool = False  # it compares two rivals, so neither may gain by the side that it is on

    def title(self, health: str) -> str:
        return self.words.replace("{health}", health)

    def read(self, figures: Figures) -> float:
        """Infinity stands for never. A figure that was simulated is `Sampled`."""
        value = self._value(figures)
        if not figures.get("runs") or math.isinf(value):
            return value
        size = 1 if self.is_chance else 100 if self.study else value
        bias = racing.LEARNING_ERROR * size * figures.get("is_learned", False)
        batches = figures.get("batches", {}).get(self.name)
        return racing.share(value, self._margin(figures, value), bias, batches, figures["runs"])

    def _margin(self, figures: Figures, value: float) -> float:
        if self.name in figures.get("margins", {}):
            return float(figures["margins"][self.name])
        share = (figures["landed"] or 1) if self.name.endswith("_per_blow") else 1
        runs = max(1, round(figures["runs"] * share))
        if self.is_chance:  # any other share varies no more than a chance with the same mean does
            low, high = interval(min(1, value) * runs, runs)
            return (high - low) / 2
        amounts = () if self.name in MEASURES else _amounts(self.name, figures["effects"]).values()
        squares = figures["lost_squared"] if self.name in MEASURES else sum(n * n * p for n, p in amounts)
        return Z * math.sqrt(max(0, squares / share - value * value) / runs)

    def _value(self, figures: Figures) -> float:
        if self.name in ("lost_per_blow", "out_per_blow"):
            whole = figures[self.name.removesuffix("_per_blow")]
            return float(whole / figures["landed"]) if figures["landed"] else 0.0
        if self.name in MEASURES:
            return float(figures[self.name])
        if not self.is_chance:
            return sum(value * chance for value, chance in _amounts(self.name, figures["effects"]).values())
        return float(figures["effects"].get(effect_named(self.name, figures["effects"]), 0))


MEASURES = {
    each.name: each
    for each in (
        Measure("lost", "summary", "{health} lost to an attack"),
        Measure("lost_per_blow", "summary", "{health} lost to a landed blow"),
        Measure("landed", "summary", "chance to land a blow", is_chance=True),
        Measure("hurt", "summary", "chance that an attack costs any {health}", is_chance=True),
        Measure("out", "summary", "chance to fell in one attack", is_chance=True),
        Measure("out_per_blow", "summary", "chance that one landed blow fells", is_chance=True),
        Measure("attacks", "blows", "attacks to fell"),
        Measure("blows", "blows", "landed blows to fell"),
        Measure("win", "duel", "chance to win", is_chance=True),
        Measure("lose", "duel", "chance to lose", is_chance=True),
        Measure("draw", "duel", "chance of a draw", is_chance=True),
        Measure("score", "duel", "score", is_chance=True),
        Measure("rounds", "duel", "rounds that a fight lasts"),
        Measure("any_down", "duel", "chance that someone goes down", True, True),
        Measure("any_dead", "duel", "chance that someone dies", True, True),
        Measure("dead_or_dying", "duel", "chance that someone dies or is left dying", True, True),
        Measure("all_down", "duel", "chance that everyone goes down", True, True),
        Measure("all_dead", "duel", "chance that everyone dies", True, True),
        Measure("toll", "duel", "share of {health} lost in a fight", True, True),
        Measure("rolls", "duel", "rolls in a fight", False, True, "feel"),
        Measure("idle_turns", "duel", "share of turns in which nothing happens", True, True, "feel"),
        Measure("comebacks", "duel", "chance that the side that is behind comes back", True, True, "feel"),
        Measure("first_blow", "duel", "points of score gained by going first", study="first_blow"),
    )
}
SCORE = replace(MEASURES["score"], on_even_terms=True)  # by which rows are compared
MEAN = "mean"


def measure_named(name: str) -> Measure:
    """Any other name is an effect: a flag of the target's condition, a stage, STAGE=VALUE or STAGE=mean."""
    if found := names.match(name, MEASURES):
        return MEASURES[found]
    label, _, value = name.partition("=")
    if names.key(value) == MEAN:
        return Measure(name, "attack", f"mean {names.quoted(names.words(label))} over all attacks")
    return Measure(name, "attack", f"chance of {names.quoted(names.words(name))}", is_chance=True)


def effect_named(name: str, effects: dict[str, float]) -> str | None:
    """Names are loose, but the sign of a number counts."""
    label, _, value = name.partition("=")
    if names.key(value) == MEAN:
        return next(iter(_amounts(name, effects)), None)
    for each in effects:
        own_label, _, own = each.partition("=")
        is_alike = names.key(own) == names.key(value) and own.startswith("-") == value.strip().startswith("-")
        if names.key(own_label) == names.key(label) and is_alike:
            return each
    return None


def _amounts(name: str, effects: dict[str, float]) -> dict[str, tuple[int, float]]:
    """Of the effects STAGE=NUMBER of one stage, each one's number and chance."""
    label, parted = names.key(name.partition("=")[0]), {each: each.partition("=") for each in effects}
    return {
        each: (int(value), effects[each])
        for each, (own, _, value) in parted.items()
        if names.key(own) == label and value.removeprefix("-").isdecimal()
    }
