"""The arguments and flags that several commands share.

A **group** has the annotation and the default of several flags, by name. A command's parameter that is
annotated with one receives those flags as a dictionary, which is ready to pass on to the Python API.
"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tiltyard.errors import TiltyardError

if TYPE_CHECKING:
    from tiltyard.games.game import Game

Group = dict[str, tuple[Any, Any]]

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="A game file, or a system's name for its stock game.")
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change the game, as in options.range=25. Repeatable."),
]
RulesPath = Annotated[
    str | None, typer.Option("--rules", metavar="FILE.py", help="Your own system or house rule.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Saves = Annotated[
    list[str] | None,
    typer.Option(
        "--save",
        metavar="FILE",
        help="Also write it as .csv, .xlsx, .md, .html or .json, or its charts as .svg or .png. Repeatable.",
    ),
]
Output = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Given = Annotated[
    list[str] | None, typer.Option(metavar="LABEL=VALUE", help="Force a roll, choice or stage. Repeatable.")
]
ORDERS = "Add ,always=OPTION or ,never=OPTION to pin or ban one."
TacticsA = Annotated[str | None, typer.Option(metavar="TACTICS", help="A's tactics, if they differ.")]
TacticsB = Annotated[str | None, typer.Option(metavar="TACTICS", help="B's tactics, if they differ.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that exists.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same rolls.")]
Exact = Annotated[bool, typer.Option("--exact", help="Solve it, even if that takes a minute, or refuse.")]
Simulate = Annotated[bool, typer.Option("--simulate", help="Simulate it, even if it could be solved.")]
Runs = Annotated[int | None, typer.Option(metavar="N", help="How many fights to simulate.")]
Precision = Annotated[
    float | None, typer.Option(metavar="P", help="Simulate until a chance is within P; usually 0.005.")
]
METHOD: Group = {
    "exact": (Exact, False),
    "simulate": (Simulate, False),
    "runs": (Runs, None),
    "precision": (Precision, None),
    "seed": (Seed, None),
}
EACH_SIDE: Group = {"tactics_a": (TacticsA, None), "tactics_b": (TacticsB, None)}

# Of the commands about many fights.
MEASURES = (
    "lost, lost_per_blow, landed, hurt, out, out_per_blow, attacks, blows, win, lose, draw, score or rounds; "
    "a battle's any_down, dead_or_dying or toll; rolls, idle_turns, comebacks or first_blow; "
    "or an effect, such as bleeding or card=killed."
)

Measure = Annotated[str, typer.Option("--measure", metavar="NAME", help=MEASURES)]
GamesTactics = Annotated[
    str | None,
    typer.Option(metavar="plain|best", help=f"Both sides' tactics; by default, the game's or best. {ORDERS}"),
]
First = Annotated[
    str, typer.Option(metavar="a|b|toss|each", help="Who acts first in a duel. 'each' tosses in every round.")
]
Toss = Annotated[
    str, typer.Option(metavar="toss|each", help="Toss for the first blow once in a duel, or in each round.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Solve the fights on a Dask cluster.")]
MANY: Group = {"tactics": (GamesTactics, None), "first": (First, "toss"), "scheduler": (Scheduler, None)}
FAIR: Group = MANY | {"first": (Toss, "toss")}
FairTerms = Annotated[Any, FAIR | METHOD]
SidedTerms = Annotated[Any, MANY | EACH_SIDE | METHOD]


def paired(terms: dict[str, Any], name: str = "tactics", usual: str | None = None) -> dict[str, Any]:
    """With a flag such as --tactics, and those for each side, as the one pair that the API takes."""
    found = dict(terms)
    found[name] = tuple(found.pop(f"{name}_{side}") or terms[name] or usual for side in "ab")
    return found


def for_measure(game: "Game", measure: str, terms: dict[str, Any]) -> dict[str, Any]:
    """`SidedTerms` for the API. Refuses tactics, or a first side, for a measure that they cannot affect."""
    from tiltyard.balance.matchups.measures import measure_named

    if set(paired(terms)["tactics"]) - {None, "plain"} and measure_named(measure).kind != "duel":
        raise TiltyardError(f"tactics count only in a duel, and not for {measure}. Try --measure score.")
    if terms["first"] != "toss" and measure_named(measure).kind != "duel":
        raise TiltyardError(f"--first counts only in a duel, and not for {measure}. Try --measure score.")
    return paired(terms, usual=game.balance.tactics)


def forced(given: list[str] | None) -> dict[str, Any]:
    """The values of --given, by label."""
    from tiltyard.games import phrases

    return phrases.assignments(given or [])
