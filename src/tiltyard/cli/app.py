"""What the commands share: opening a game, and printing or saving a result."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, get_args

import typer
from typer.core import TyperArgument, TyperCommand

import tiltyard
from tiltyard import files
from tiltyard.cli.flags import (
    AsJson,
    Changes,
    Force,
    GameName,
    Group,
    RulesPath,
    Saves,
)
from tiltyard.cli.progress import progress_bar
from tiltyard.cli.streams import quiet_if_unread
from tiltyard.cli.terms import say
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game

F = TypeVar("F", bound=Callable[..., Any])

GOAL_NOT_MET = 1
ABOUT = """A workbench for people who design tabletop combat rules.

GAME is a game file, or a stock system: stagger, bruise, pool, firepower, hitpoints or wargame.

\b
Example:
  tiltyard duel pool hero hero,weapon=greatsword
"""

app = typer.Typer(
    help=ABOUT,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


class Shown(NamedTuple):
    """A result that its command has already shown, and which is left only to print as JSON or to save."""

    result: Result


class _PlainCommand(TyperCommand):
    """Help that names arguments as the manual does, without braces or Python's types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.get_params(ctx) if isinstance(each, TyperArgument)]
        return [
            *(f"{each.metavar}" if each.required else f"[{each.metavar}]" for each in arguments),
            "[OPTIONS]",
        ]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments, options = [], []
        for each in self.get_params(ctx):
            if isinstance(each, TyperArgument):
                arguments.append((each.metavar, each.help))
            elif record := each.get_help_record(ctx):
                options.append(record)
        for title, records in ("Arguments", arguments), ("Options", options):
            with formatter.section(title):
                formatter.write_dl(records)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tiltyard {tiltyard.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def command(
    *examples: str,
    name: str | None = None,
    doing: str | None = "Working",
    fails: Callable[[Any], bool] | None = None,
    **settings: Any,
) -> Callable[[F], F]:
    """Register a command, with examples for its help.

    A first parameter named `game` receives the opened game, and brings GAME, --set and --rules. Unless the
    function is declared to return None, its result is printed, which brings --json, --save and --force; the
    function sees `force` or `as_json` if it has that parameter. A result that `fails` exits with 1.
    A parameter named `terms` is annotated with a group of `flags`, and receives them as one dictionary.
    `doing` labels its progress bar; a command that talks with the user has none.
    """

    def register(function: F) -> F:
        own = inspect.signature(function)
        takes_game, reports = "game" in own.parameters, own.return_annotation is not None
        group: Group = get_args(own.parameters["terms"].annotation)[1] if "terms" in own.parameters else {}

        @functools.wraps(function)
        def run(**given: Any) -> None:
            saves = [_output(path, given["force"]) for path in dict.fromkeys(given.get("saves") or [])]
            as_json, given["terms"] = given.get("as_json", False), {key: given[key] for key in group}
            with quiet_if_unread():
                # Whatever a designer's rule prints must not land in the JSON.
                with redirect_stdout(sys.stderr if as_json else sys.stdout), progress_bar(doing):
                    if takes_game:
                        given["game"] = open_game(given["game"], given["changes"], given["rules"])
                    with (
                        _with_advice_if_empty(given["game"])
                        if takes_game and name != "import"
                        else nullcontext()
                    ):
                        result = function(**{key: given[key] for key in own.parameters})
                    deliver = None if result is None else _prepared(result, as_json, saves)
                if deliver:
                    deliver()
                if fails and fails(result):
                    raise typer.Exit(GOAL_NOT_MET)

        _declare(run, own, group, takes_game, reports)
        lines = "".join(f"\n  tiltyard {example}" for example in examples)
        about = f"{inspect.getdoc(function)}\n\n\b\nExample{'s' * (len(examples) > 1)}:{lines}"
        summary = about.partition("\n")[0]
        app.command(name, cls=_PlainCommand, help=about, short_help=summary, context_settings=settings)(run)
        return function

    return register


@contextmanager
def _with_advice_if_empty(game: "Game") -> Iterator[None]:
    """A question about a game without fighters can only fail, so say how to add some."""
    from tiltyard.games.guidance import next_step

    try:
        yield
    except TiltyardError as error:
        if step := next_step(game, ["fighters"]):
            raise TiltyardError(str(error) + "\n" + step) from None
        raise


def open_game(name: str, changes: list[str] | None, rules: str | None) -> "Game":
    from tiltyard.games import phrases
    from tiltyard.games.game import load, warnings_of

    game = load(name, rules).set(phrases.assignments(changes or []))
    for warning in warnings_of(game):
        tell(f"Warning: {game.source}, {warning}")
    return game


def tell(news: str) -> None:
    """Say what was written, apart from any report."""
    from tiltyard.reports.model import inert

    print(inert(news), file=sys.stderr)


def _declare(run: Any, own: inspect.Signature, group: Group, takes_game: bool, reports: bool) -> None:
    """Give the wrapper the signature from which Typer reads its arguments and flags."""
    shared = dict(group)
    if takes_game:
        shared |= {"changes": (Changes, None), "rules": (RulesPath, None)}
    if reports:
        shared |= {"as_json": (AsJson, False), "saves": (Saves, None), "force": (Force, False)}
    parameters = [each for each in own.parameters.values() if each.name not in (*shared, "terms")]
    if takes_game and parameters[0].default is inspect.Parameter.empty:
        parameters[0] = parameters[0].replace(annotation=GameName)
    kind = inspect.Parameter.KEYWORD_ONLY
    parameters += [
        inspect.Parameter(key, kind, annotation=hint, default=default)
        for key, (hint, default) in shared.items()
    ]
    run.__signature__ = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}


def _output(path: str, force: bool) -> files.Output:
    from tiltyard.reports import exports

    exports.form_of(path)
    return files.Output(path, force=force)


def _prepared(answer: Result | Shown, as_json: bool, saves: list[files.Output]) -> Callable[[], None]:
    """Work out what to print and save, which can take long. The function that this gives then does so."""
    from tiltyard.reports import exports, report_of, terminal
    from tiltyard.reports.model import Report

    result = answer.result if isinstance(answer, Shown) else answer
    printed = exports.contents(result, "json", say) if as_json else report_of(result, say)

    def deliver() -> None:
        try:
            with quiet_if_unread():
                if not isinstance(printed, Report):
                    print(printed, end="")
                elif answer is result:
                    terminal.show(printed, terminal.console())
        finally:  # the files are wanted even if nothing could be printed
            for output in saves:
                output.write(exports.contents(result, exports.form_of(output.path), say))
                tell(f"Saved {output.path}.")

    return deliver
