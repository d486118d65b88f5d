"""Commands that solve or simulate fights."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import Shown, command
from tiltyard.cli.flags import (
    EACH_SIDE,
    METHOD,
    ORDERS,
    Given,
    Group,
    forced,
    paired,
)
from tiltyard.cli.progress import progress_bar
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game

A = Annotated[str, typer.Argument(metavar="A", help="A fighter: NAME, or NAME,field=value,...")]
B = Annotated[str, typer.Argument(metavar="B", help="Its foe, named the same way.")]
First = Annotated[
    Any,
    typer.Option(
        metavar="a|b|toss|each", parser=str, help="Who acts first. 'each' tosses anew in every round."
    ),
]
Tactics = Annotated[str, typer.Option(metavar="plain|best", help=f"Both sides' tactics. {ORDERS}")]
MaxRounds = Annotated[int, typer.Option(metavar="N", help="Cut a fight off after this many rounds.")]
DUEL: Group = {"first": (First, "toss"), "tactics": (Tactics, "best"), **EACH_SIDE}
MethodTerms = Annotated[Any, METHOD]
DuelTerms = Annotated[Any, DUEL | METHOD]


@command("attack stagger conan joe", "attack stagger joe conan --given hit=true --given location=head")
def attack(
    game: "Game", a: A, b: B, terms: MethodTerms, given: Given = None, tactics: Tactics = "plain"
) -> Result:
    """The odds of one attack, stage by stage.

    A roll can be forced only to a result that it can give. Forcing a stage, such as hit, leaves the odds of
    the rolls before it as they are. Blows to fell are counted under plain tactics.
    """
    return tiltyard.attack(game, a, b, given=forced(given), tactics=tactics, **terms)


@command(
    "duel pool hero hero,weapon=greatsword --first a",
    "duel stagger conan knight --tactics-b best,never=chink",
)
def duel(
    game: "Game",
    a: A,
    b: B,
    terms: DuelTerms,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Also show where it stands after N rounds.")
    ] = None,
) -> Result:
    """Who wins, how long it takes and how hurt the winner is.

    If listing a large duel's rounds would be slow, the report samples their percentiles and chart, and says
    so; --exact and --json still solve them. Rounds are listed up to 2,000, or until under 1 chance in 10^12
    is left.
    """
    return tiltyard.duel(game, a, b, rounds=rounds, **paired(terms))


@command("tactics stagger conan knight")
def tactics(game: "Game", a: A, b: B, terms: MethodTerms, first: First = "toss") -> Result:
    """Best play as advice, and what each option is worth.

    A piece of advice is given only if it gains about 0.2% of score. They are added one at a time, so better
    short advice may exist. A side can be a party.
    """
    return tiltyard.tactics(game, a, b, first=first, **terms)


@command('gauntlet stagger conan "3*joe" knight')
def gauntlet(
    game: "Game",
    a: A,
    foes: Annotated[list[str], typer.Argument(metavar="FOE...", help="The foes in order; 3*joe is three.")],
    terms: DuelTerms,
) -> Result:
    """One fighter against foes in a row, resting between."""
    return tiltyard.gauntlet(game, a, foes, **paired(terms))


def _if_given(ctx: typer.Context, param: typer.CallbackParam, value: str) -> str:
    source = ctx.get_parameter_source(param.name or "")
    return "" if source and source.name == "DEFAULT" else value


Side = Annotated[str, typer.Argument(metavar="SIDE", help="Side A, such as conan+3*joe.")]
Order = Annotated[
    str, typer.Option(metavar="side|alternating", help="A whole side acts, or one of each in turn.")
]
Targeting = Annotated[
    str,
    typer.Option(
        metavar="weakest|spread|random",
        help="Whom fighters attack. If not given, a fighter's own targeting comes first.",
        callback=_if_given,
    ),
]
TargetingA = Annotated[str | None, typer.Option(metavar="TARGETING", help="A's targeting, if it differs.")]
TargetingB = Annotated[str | None, typer.Option(metavar="TARGETING", help="B's targeting, if it differs.")]
SidesTactics = Annotated[
    str | None,
    typer.Option(metavar="plain|best", help=f"Both sides' tactics: best, if the rules are written. {ORDERS}"),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Simulate on a Dask cluster.")]
MaxAttackers = Annotated[
    int | None, typer.Option(metavar="N", help="The most who can attack one target in a round.")
]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Cores to use; by default, all.")]
ENGAGEMENT: Group = {
    "first": (First, "toss"),
    "order": (Order, "side"),
    "targeting": (Targeting, "weakest"),
    "targeting_a": (TargetingA, None),
    "targeting_b": (TargetingB, None),
    "tactics": (SidesTactics, None),
    **EACH_SIDE,
    "max_attackers": (MaxAttackers, None),
    "max_rounds": (MaxRounds, 1_000),
}
SAMPLING: Group = {"workers": (Workers, None), "scheduler": (Scheduler, None), **METHOD}
BattleTerms = Annotated[Any, ENGAGEMENT | SAMPLING]


@command(
    'battle stagger conan "6*joe" --max-attackers 3 --seed 1',
    "battle stagger conan+archer joe --even",
    "battle hitpoints fighter+archer goblin --risk any_down=1/3",
)
def battle(
    game: "Game",
    a: Side,
    b: Annotated[str, typer.Argument(metavar="SIDE", help="Side B.")],
    terms: BattleTerms,
    even: Annotated[
        bool, typer.Option("--even", help="Find how many of B's last unit make an even fight.")
    ] = False,
    risk: Annotated[
        str | None,
        typer.Option(
            metavar="RISK=CHANCE",
            help="Find how many of them give A this chance of a risk, such as any_down or lose.",
        ),
    ] = None,
    narrate: Annotated[bool, typer.Option("--narrate", help="Tell one battle, blow by blow.")] = False,
) -> Result:
    """Groups against groups.

    The weakest foe is the one with the least health, and spread picks the one attacked least so far. Ties go
    to the first listed. Each simulated chance has a 95% Wilson interval, and does not depend on --workers.

    The risk any_dead can fall again with very many foes, since a party that is swept away has no time to die.
    The risk dead_or_dying does not.
    """
    settings = paired(paired(terms), "targeting")
    if narrate:
        if even or any(each is not None for each in (risk, terms["runs"], terms["precision"])):
            raise TiltyardError(
                "--narrate tells one battle, so it takes no --even, --risk, --runs or --precision."
            )
        told = {name: value for name, value in settings.items() if name in (*ENGAGEMENT, "seed")}
        return tiltyard.narrate_battle(game, a, b, **told)
    if risk is None:
        return (tiltyard.even_fight if even else tiltyard.battle)(game, a, b, **settings)
    parts: list[Any] = risk.split("=")
    if even or len(parts) != 2:
        raise TiltyardError("--risk takes a risk and its chance, as in any_down=1/3, and replaces --even.")
    return tiltyard.foes_for_risk(game, a, b, *parts, **settings)


@command('day hitpoints fighter+archer "3*goblin" "2*skeleton" --rest long --seed 1')
def day(
    game: "Game",
    a: Side,
    foes: Annotated[list[str], typer.Argument(metavar="FOES...", help="A side for each fight, in order.")],
    terms: BattleTerms,
    rest: Annotated[
        str,
        typer.Option(
            metavar="none|short|long", help="The rest between fights, or a list such as none,short."
        ),
    ] = "none",
) -> Result:
    """Several battles in a row, carrying wounds and uses over."""
    return tiltyard.day(game, a, foes, rests=rest, **paired(paired(terms), "targeting"))


@command(
    "play stagger conan knight --seed 3",
    "play stagger conan knight --players a --typed-dice",
    doing=None,
)
def play(
    game: "Game",
    a: A,
    b: B,
    terms: Annotated[Any, DUEL | {name: METHOD[name] for name in ("exact", "simulate", "seed")}],
    players: Annotated[
        Any, typer.Option(metavar="none|a|b|both", parser=str, help="Whose choices you make.")
    ] = "none",
    typed_dice: Annotated[
        bool, typer.Option("--typed-dice", help="Type the dice that you really roll.")
    ] = False,
    hints: Annotated[bool, typer.Option("--hints", help="Show what each option is worth.")] = False,
    max_rounds: MaxRounds = 200,
) -> Result | Shown:
    """A fight blow by blow, to watch or to play."""
    from tiltyard.cli.conversation import converse
    from tiltyard.dice.questions import seed_or_new

    terms = paired(terms) | {"seed": seed_or_new(terms["seed"]), "max_rounds": max_rounds}

    @progress_bar("Working")
    def fight(answers: Sequence[str]) -> "tiltyard.Play":
        return tiltyard.play(game, a, b, players=players, typed_dice=typed_dice, answers=answers, **terms)

    if hints and players == "none":
        raise TiltyardError("--hints are for choices that you make. Add --players a, b or both.")
    if players == "none" and not typed_dice:
        return fight([])
    return Shown(converse(fight, hints))


@command("sheet stagger conan --save conan.html")
def sheet(
    game: "Game",
    fighter: Annotated[str, typer.Argument(metavar="FIGHTER", help="NAME, or NAME,field=value,...")],
) -> Result:
    """What a player writes down; save it as .html to print it."""
    return tiltyard.sheet(game, fighter)


@command("conform stagger", fails=lambda found: not found.passed)
def conform(
    game: "Game",
    runs: Annotated[int, typer.Option(metavar="N", help="Fights to narrate for each matchup.")] = 300,
) -> Result:
    """Check that a system's rules behave, such as your own."""
    return tiltyard.conform(game, runs=runs)
