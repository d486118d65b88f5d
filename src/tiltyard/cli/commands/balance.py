"""Commands that compare a game's rows, judge them, and tune or price them."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import command, open_game, tell
from tiltyard.cli.flags import (
    FAIR,
    MEASURES,
    METHOD,
    Changes,
    Exact,
    FairTerms,
    GameName,
    GamesTactics,
    Given,
    Measure,
    Output,
    RulesPath,
    Scheduler,
    SidedTerms,
    Simulate,
    TacticsA,
    TacticsB,
    for_measure,
    forced,
)
from tiltyard.cli.terms import say
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard import files
    from tiltyard.games.game import Game

VARIED = (
    "weapons, armor or fighters, with any =ROW,ROW; or PATH=VALUES, as in a.weapon.dice=4..12, "
    "b.toughness=0..6, both.level=1..20, options.range=0,25,50 or given.penetrations=1..4."
)
A = Annotated[
    str | None,
    typer.Option(
        "--a", metavar="SIDE", help="The attacker, or a group such as 4*hero. By default, the reference."
    ),
]
B = Annotated[
    str | None, typer.Option("--b", metavar="SIDE", help="Its target, or a group. By default, the reference.")
]
TuningSeed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same edits.")]


@command(
    "grid pool",
    "grid pool a.weapon.dice=4..13 armor=medium --measure blows",
    "grid firepower b.toughness=1..6 a.weapon.firepower=1..6 --measure hurt --given penetrations=3",
)
def grid(
    game: "Game",
    terms: SidedTerms,
    rows: Annotated[str | None, typer.Argument(metavar="ROWS", help=f"What to vary: {VARIED}")] = None,
    columns: Annotated[str | None, typer.Argument(metavar="COLUMNS", help="A second thing to vary.")] = None,
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{MEASURES} By default lost, or for groups win.")
    ] = None,
    a: A = None,
    b: B = None,
    given: Given = None,
    per_point: Annotated[
        str | None, typer.Option(metavar="a|b", help="Divide by what that side costs.")
    ] = None,
) -> Result:
    """Any measure as one or two things vary: by default, weapons by armor.

    A grid has at most 10,000 cells. A flag or a choice needs no values. For --per-point, a fighter's cost
    covers its own gear, and other gear adds the difference; a fighter without a cost costs what its gear
    does.
    """
    from tiltyard.balance.matchups.loadouts import is_group

    has_groups = is_group(game, a) or is_group(game, b) or "*" in f"{rows} {columns}"
    terms = for_measure(game, measure or ("win" if has_groups else "lost"), terms)
    return tiltyard.grid(
        game, rows, columns, measure=measure, a=a, b=b, given=forced(given), per_point=per_point, **terms
    )


@command(
    "worth pool a.weapon.wounds_on-=1 a.weapon.dice", "worth stagger a.savvy+=1 a.strength --measure score"
)
def worth(
    game: "Game",
    change: Annotated[
        str, typer.Argument(metavar="CHANGE", help="PATH=VALUE, PATH+=N or PATH-=N; commas join several.")
    ],
    unit: Annotated[str, typer.Argument(metavar="UNIT", help="The path of the number to price it in.")],
    terms: SidedTerms,
    over: Annotated[
        str | None,
        typer.Option(metavar="ROWS", help='What to vary, as in grid, or "none". By default, armor.'),
    ] = None,
    measure: Measure = "lost",
    a: A = None,
    b: B = None,
    given: Given = None,
) -> Result:
    """The exchange rate between two changes.

    UNIT moves up to 20 steps either way (320 for options.range) until it has the same effect as CHANGE.
    Fractions of a step are read off a straight line. Dice step by their bonus.
    """
    terms = for_measure(game, measure, terms)
    return tiltyard.worth(
        game, change, unit, over=over, measure=measure, a=a, b=b, given=forced(given), **terms
    )


@command("diff pool --set options.soak_from=dice", "diff pool my-game.toml")
def diff(
    before: GameName,
    terms: FairTerms,
    after: Annotated[
        str | None,
        typer.Argument(metavar="OTHER", help="Another game. Without one, GAME as --set changes it."),
    ] = None,
    changes: Changes = None,
    rules: RulesPath = None,
    a: Annotated[
        str | None, typer.Option("--a", metavar="SIDE", help="Compare just this side's fight.")
    ] = None,
    b: Annotated[str | None, typer.Option("--b", metavar="SIDE", help="Its foes.")] = None,
) -> Result:
    """Which matchups and fight lengths move between two games, or with a change.

    With two games, --set changes both. With one, it is compared without and with --set; or, if there is no
    --set, without and with the house rule in --rules.

    It compares every pair of fighters that both games have, the reference fighter with each weapon and armor,
    and the groups that goals name. With more than 12 fighters, each meets only the reference fighter.
    """
    if after is None and not changes and not rules:
        raise TiltyardError("say what to compare it with: another game, --set PATH=VALUE or --rules FILE.py.")
    old = open_game(before, changes if after else None, rules if after or changes else None)
    new = open_game(after or before, changes, rules)
    return tiltyard.diff(old, new, a=a, b=b, **terms)


@command("balance pool", "balance stagger --tactics plain --save report.html")
def balance(
    game: "Game",
    terms: FairTerms,
    complete: Annotated[
        bool | None,
        typer.Option(
            "--complete/--quick",
            help="In a large class, fight every duel or only those that decide the verdicts. "
            "Every duel is the default with --json or --save.",
        ),
    ] = None,
    as_json: bool = False,
    saves: list[str] | None = None,
) -> Result:
    """Obvious choices, traps and dominated rows, and warnings about the rules.

    Bare hands and no armor are left out. Before a row is called a duplicate or dominated, it also duels the
    game's first 12 fighters, and any others against whom one attack favors it. If 2 to 30 fighters have a
    cost, their prices are judged too.

    A rate multiplies the odds once for each unit of its drawback, so two units at 5% turn an even fight into
    40.1 to 59.9. Rates count toward traps and obvious choices, but not toward duplicates or domination.

    Simulated rows are fought with the same dice. A close call gets up to 16 times the runs, unless you set
    --runs or --precision, and under learned play it must be clear by a further 1.5 points. The warnings about
    rules that never apply, and choices that are always right, need exact fights.
    """
    quick = not (as_json or saves) if complete is None else not complete
    return tiltyard.verdicts(game, quick=quick, early=tell, **terms)


@command("check pool", fails=lambda result: not result.passed)
def check(game: "Game", terms: FairTerms) -> Result:
    """Whether a game meets its goals. The exit status is 1 if not.

    An order by a measure compares averages, and a tie fails. An order by a column needs every row to be at
    least as high as every row of the next class. A spread, and no_worse_than, must hold in each gear
    separately. A class without rows is passed over.

    With closing, a goal about attacks or blows takes a melee attacker to have closed already, unless the
    goal's own options give a range.
    """
    return tiltyard.check(game, **terms)


@command("tune pool -o tuned.toml", doing="Tuning", fails=lambda result: not result.passed)
def tune(
    game: "Game",
    output: Output,
    terms: Annotated[Any, FAIR | METHOD | {"seed": (TuningSeed, 0)}],
    budget: Annotated[
        int | None, typer.Option(metavar="N", help="The most tables to try; usually 5,000.")
    ] = None,
    prefer: Annotated[
        str,
        typer.Option(
            metavar="TABLE",
            help="The table to write: fewest-edits, simplest, most-even, nearest or out-of-character.",
        ),
    ] = "fewest-edits",
    refuse: Annotated[
        list[str] | None,
        typer.Option(metavar="CELL", help="A cell to leave alone, as in weapons.Mace.dice. Repeatable."),
    ] = None,
    force: bool = False,
) -> Result:
    """Find few, small edits that meet a game's goals, and write the tuned game.

    Ctrl-C stops the search and writes the best so far. The exit status is 1 unless every goal is met.

    It may change any whole number, dice or drawback in a column of gear that some row fills in, within about
    the range that the column spans. It changes fighters only for goals about fighters or one matchup. If that
    is not enough, it tries the other columns of numbers, and the rules' own tables, dice and decks. It leaves
    classes, bare hands and no armor alone, and keeps dice to the usual sizes where it can.

    A drawback changes only if it has a rate, a goal is about its column, or it is a cost that your rows
    already have. A cell named under balance.ranges may always change. For dice, its range is of their
    average, and for yes or no it is [0, 1].

    A game with no goals is held to the usual ones. If no figures keep a row from being dominated, and its
    table has no drawback, the better rows get a cost and a rate. Refuse balance.rates to prevent that.

    The simplest table has the fewest modifiers, and in the most even one each class's worst matchup is
    nearest to 50%. A simulated game gets one table, which is checked again with other dice. This is a search,
    so a smaller set of edits may exist.
    """
    from tiltyard.games.game import output_for

    file = output_for(game, output, force=force)
    terms |= {} if budget is None else {"budget": budget}
    tuning = tiltyard.tune(game, prefer=prefer, refuse=refuse or (), **terms)
    _write(file, output, tuning.game, tuning)
    return tuning


@command("price wargame", "price wargame weapons -o priced.toml", doing="Pricing")
def price(
    game: "Game",
    table: Annotated[str, typer.Argument(metavar="TABLE", help="fighters, or a table of gear.")] = "fighters",
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the game with the fair costs.")
    ] = None,
    formula: Annotated[
        str, typer.Option(metavar="STAT,STAT", help="The formula's stats, as in wounds,weapon.damage.")
    ] = "",
    size: Annotated[int, typer.Option(metavar="N", help="A force has the points of N of the costliest.")] = 4,
    runs: Annotated[int, typer.Option(metavar="N", help="The battles behind each figure.")] = 400,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same costs.")] = 0,
    targeting: Annotated[
        str | None,
        typer.Option(
            metavar="weakest|spread|random", help="Whom fighters attack; by default, each one's own choice."
        ),
    ] = None,
    max_attackers: Annotated[
        int | None, typer.Option(metavar="N", help="The most who can attack one target in a round.")
    ] = None,
    tactics: GamesTactics = None,
    tactics_a: TacticsA = None,
    tactics_b: TacticsB = None,
    exact: Exact = False,
    simulate: Simulate = False,
    precision: Annotated[
        float | None,
        typer.Option(metavar="P", help="Simulate until each cost is within this share of itself."),
    ] = None,
    scheduler: Scheduler = None,
    force: bool = False,
) -> Result:
    """Point costs at which forces of equal points are as even as they can be.

    Battles find the numbers at which each pair of fighters is even, and the costs are fitted to all pairs
    together. With more than 14 fighters, each meets about eight others. One that is even with nobody at up to
    200 to 1 has no fair cost. If the game has no costs, the reference fighter costs 100.

    Gear is priced as upgrades: the weakest row keeps its cost, and each other costs more by what it adds to
    the reference fighter's worth. A table may have 500 rows.
    """
    from tiltyard.games.game import output_for

    file = output and output_for(game, output, force=force)
    asked: dict[str, Any] = {"size": size, "runs": runs, "seed": seed, "scheduler": scheduler}
    sides = tuple(each or tactics or game.balance.tactics for each in (tactics_a, tactics_b))
    asked |= {"tactics": sides, "exact": exact, "simulate": simulate, "precision": precision}
    stats = [each for each in formula.split(",") if each.strip()]
    prices = tiltyard.price(
        game, table, formula=stats, targeting=targeting, max_attackers=max_attackers, **asked
    )
    if file and output:
        _write(file, output, prices.game, prices)
    return prices


def _write(file: "files.Output", path: str, game: "Game", result: Result) -> None:
    """If the file is refused after all, as when it has changed meanwhile, the edits are still shown."""
    try:
        file.write(game.to_toml())
    except TiltyardError:
        from tiltyard.reports import report_of, terminal

        terminal.show(report_of(result, say), terminal.console())
        raise
    tell(f"Wrote {path}.")
