"""The example on the page's first screen: one duel, solved for every choice of two numbers in its rules."""

from functools import cache
from pathlib import Path

import tiltyard
from tiltyard.games.game import Game
from tiltyard.reports import numbers
from tiltyard.results import Json

GAME = Path(__file__).with_name("demo.toml")
TARGETS, BONUSES = range(5, 13), range(6)


@cache
def figures() -> Json:
    game = tiltyard.load(GAME)
    rules = game.data["rules"]
    changeable = ("target", "The roll needed to hit", TARGETS), ("bonus", "The bonus to damage", BONUSES)
    return {
        "lines": rules[rules.index("turn:") :].splitlines(),
        "numbers": [
            {"name": name, "about": about, "values": list(values), "start": getattr(game.options, name)}
            for name, about, values in changeable
        ],
        "answers": [[_answer(game, target, bonus) for bonus in BONUSES] for target in TARGETS],
    }


def _answer(game: Game, target: int, bonus: int) -> Json:
    duel = tiltyard.duel(game.set({"options.target": target, "options.bonus": bonus}), "duelist", "knight")
    length = f"A fight lasts {numbers.amount(duel.rounds.mean, 1)} rounds."
    return {
        "win": duel.win,
        "figure": numbers.percent(duel.win),
        "sentence": f"is how often a skilled duelist beats an armored knight. {length}",
    }
