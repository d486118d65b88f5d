"""Energy questions, asked under the options of a `bruise` game."""

from typing import Any

from tiltyard.errors import TiltyardError
from tiltyard.games.game import GameLike, load
from tiltyard.systems.bruise.energy import Energy as Energy
from tiltyard.systems.bruise.energy import OwnArmor, strike_joules
from tiltyard.systems.bruise.fields import Options
from tiltyard.systems.bruise.measures import Amount


def energy(
    game: GameLike = "bruise",
    *,
    joules: Amount | None = None,
    mass: Amount | None = None,
    speed: Amount | None = None,
    armor: Amount | None = None,
    thickness: Amount | None = None,
    grade: str | None = None,
    padding: Amount | None = None,
) -> Energy:
    """Points and dice for a strike, soak for an armor, and what defeats what.

    A strike is `joules`, or `mass` (kg) and `speed` (m/s). An armor is the joules that it stops, or a plate's
    `thickness` (mm) and `grade`; `padding` adds joules. Each amount is a number, a (low, high) pair, or text
    such as "40-130" or "55 g".
    """
    if isinstance(game, int | float):
        raise TiltyardError(f"the first argument is a game. For a strike, write joules={game}.")
    game = load(game)
    if not isinstance(game.options, Options):
        raise TiltyardError(f"energy needs a game of the bruise system, not of {game.system.name}.")
    rows: Any = game.armor
    return Energy(
        game.options,
        rows,
        strike_joules(joules, mass, speed),
        OwnArmor.read(armor, thickness, grade, padding),
    )
