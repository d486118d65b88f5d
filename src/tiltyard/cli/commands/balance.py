"""Commands that ask about many fights at once."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import (
    ORDERS,
    Changes,
    GameName,
    Given,
    Output,
    RulesPath,
    TacticsA,
    TacticsB,
    command,
    forced,
    open_game,
    tell,
)
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game

VARIED = (
    "weapons, armor or fighters, with any =ROW,ROW; or PATH=VALUES, as in a.weapon.dice=4..12, "
    "b.toughness=0..6, options.range=0,25,50 or given.penetrations=1..4."
)
MEASURES = (
    "lost, lost_per_blow, landed, hurt, out, attacks, blows, win, lose, draw, score or rounds; or an effect, "
    "such as bleeding or card=killed."
)

Measure = Annotated[str, typer.Option("--measure", metavar="NAME", help=MEASURES)]
A = Annotated[
    str | None, typer.Option("--a", metavar="FIGHTER", help="The attacker. By default, the reference.")
]
B = Annotated[
    str | None, typer.Option("--b", metavar="FIGHTER", help="Its target. By default, the reference.")
]
Tactics = Annotated[
    str | None,
    typer.Option(
        metavar="plain|best", help=f"Both sides' tactics in a duel; by default, the game's. {ORDERS}"
    ),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Solve the fights on a Dask cluster.")]


@command(
    "grid pool",
    "grid pool a.weapon.dice=4..13 armor=medium --measure blows",
    "grid firepower b.toughness=1..6 a.weapon.firepower=1..6 --measure hurt --given penetrations=3",
)
def grid(
    game: "Game",
    rows: Annotated[str | None, typer.Argument(metavar="ROWS", help=f"What to vary: {VARIED}")] = None,
    columns: Annotated[str | None, typer.Argument(metavar="COLUMNS", help="A second thing to vary.")] = None,
    measure: Measure = "lost",
    a: A = None,
    b: B = None,
    given: Given = None,
    tactics: Tactics = None,
    tactics_a: TacticsA = None,
    tactics_b: TacticsB = None,
    scheduler: Scheduler = None,
) -> Result:
    """Any measure as one or two things vary: by default, weapons by armor."""
    asked: dict[str, Any] = {"measure": measure, "a": a, "b": b, "given": forced(given)}
    sides = _sides(game, measure, tactics_a or tactics, tactics_b or tactics)
    return tiltyard.grid(game, rows, columns, tactics=sides, scheduler=scheduler, **asked)


@command(
    "worth pool a.weapon.wounds_on-=1 a.weapon.dice", "worth stagger a.savvy+=1 a.strength --measure score"
)
def worth(
    game: "Game",
    change: Annotated[
        str, typer.Argument(metavar="CHANGE", help="PATH=VALUE, PATH+=N or PATH-=N; commas join several.")
    ],
    unit: Annotated[str, typer.Argument(metavar="UNIT", help="The path of the number to price it in.")],
    over: Annotated[
        str | None,
        typer.Option(metavar="ROWS", help='What to vary, as in grid, or "none". By default, armor.'),
    ] = None,
    measure: Measure = "lost",
    a: A = None,
    b: B = None,
    given: Given = None,
    tactics: Tactics = None,
    tactics_a: TacticsA = None,
    tactics_b: TacticsB = None,
    scheduler: Scheduler = None,
) -> Result:
    """The exchange rate between two changes."""
    asked: dict[str, Any] = {"over": over, "measure": measure, "a": a, "b": b, "given": forced(given)}
    sides = _sides(game, measure, tactics_a or tactics, tactics_b or tactics)
    return tiltyard.worth(game, change, unit, tactics=sides, scheduler=scheduler, **asked)


@command("diff pool --set options.soak_from=dice", "diff pool my-game.toml")
def diff(
    before: GameName,
    after: Annotated[
        str | None,
        typer.Argument(metavar="OTHER", help="Another game. Without one, GAME as --set changes it."),
    ] = None,
    changes: Changes = None,
    rules: RulesPath = None,
    tactics: Tactics = None,
    scheduler: Scheduler = None,
) -> Result:
    """Which matchups and fight lengths move between two games, or with a change.

    With two games, --set changes both. With one, it is compared without and with --set; or, if there is no
    --set, without and with the house rule in --rules.
    """
    if after is None and not changes and not rules:
        raise TiltyardError("say what to compare it with: another game, --set PATH=VALUE or --rules FILE.py.")
    old = open_game(before, changes if after else None, rules if after or changes else None)
    new = open_game(after or before, changes, rules)
    return tiltyard.diff(old, new, tactics=tactics, scheduler=scheduler)


@command("balance pool", "balance stagger --tactics best --save report.html")
def balance(game: "Game", tactics: Tactics = None, scheduler: Scheduler = None) -> Result:
    """Obvious choices, traps and dominated rows, and warnings about the rules."""
    return tiltyard.verdicts(game, tactics=tactics, scheduler=scheduler)


@command("check pool", fails=lambda result: not result.passed)
def check(game: "Game", tactics: Tactics = None, scheduler: Scheduler = None) -> Result:
    """Whether a game meets its goals. The exit status is 1 if not."""
    return tiltyard.check(game, tactics=tactics, scheduler=scheduler)


@command("tune pool -o tuned.toml", doing="Tuning", fails=lambda result: not result.passed)
def tune(
    game: "Game",
    output: Output,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same edits.")] = 0,
    budget: Annotated[
        int | None, typer.Option(metavar="N", help="The most tables to try; usually 5,000.")
    ] = None,
    tactics: Tactics = None,
    scheduler: Scheduler = None,
    force: bool = False,
) -> Result:
    """Find few, small edits that meet a game's goals, and write the tuned game.

    Ctrl-C stops the search and writes the best so far. The exit status is 1 unless every goal is met.
    """
    from tiltyard.games.game import check_game_file

    check_game_file(output, force=force)
    asked: dict[str, Any] = {"seed": seed} | ({} if budget is None else {"budget": budget})
    tuning = tiltyard.tune(game, tactics=tactics, scheduler=scheduler, **asked)
    tuning.game.save(output, force=force)
    tell(f"Wrote {output}.")
    return tuning


def _sides(game: "Game", measure: str, ours: str | None, theirs: str | None) -> tuple[str, str]:
    from tiltyard.balance.matchups.measures import measure_named

    if {ours, theirs} - {None, "plain"} and measure_named(measure).kind != "duel":
        raise TiltyardError(f"tactics count only in a duel, and not for {measure}. Try --measure score.")
    return ours or game.balance.tactics, theirs or game.balance.tactics
