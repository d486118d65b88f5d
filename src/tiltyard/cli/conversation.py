"""A fight played at the table: asking for choices and dice, with undo."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text

from tiltyard.cli import terms
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.fights.play.playing import Play
from tiltyard.fights.running.players import Question
from tiltyard.reports import numbers, terminal
from tiltyard.reports.answers import play as play_report
from tiltyard.reports.model import inert

HELP = "Enter alone leaves it to the computer. Also: undo, hint, quit."


def converse(play: Callable[[Sequence[str]], Play], hints: bool) -> Play:
    """Ask questions until the fight ends or the player leaves, and give the fight as it then stands."""
    screen = terminal.console()

    def say(text: str, style: str = "") -> None:
        screen.print(Text(inert(text), style), soft_wrap=True)

    answers: list[str] = []
    now, shown = play(answers), 0
    opening = (
        "" if now.chances[0] is None else f" Chance that {now.a} wins: {numbers.percent(now.chances[0])}."
    )
    if now._basis.is_learned:
        opening += " Play is learned, so chances and hints are estimates."
    say(f"Seed {now.seed}.{opening} {HELP}", "dim")
    while True:
        lines = _lines(now)
        for line in lines[shown:]:
            say(*line)
        shown = len(lines)
        question = now.question
        if question is None:
            say(f"\n{play_report.headline(now)}", "bold")
            return now
        where = f" ({now.shared[-1]})" if now.shared[-1] and question.kind == "choice" else ""
        say(_prompt(replace(question, prompt=question.prompt + where), hints, now), "bold")
        typed = sys.stdin.readline()
        word = typed.strip().lower()
        if word in map(str.lower, question.options) or (typed and word not in ("undo", "hint", "quit")):
            try:
                now = play([*answers, answer := _by_number(typed.strip(), question)])
                answers.append(answer)
            except RuleError:
                raise
            except TiltyardError as error:
                say(f"{terms.say(str(error))} {HELP}", "red")
        elif word == "hint":
            say(_prompt(question, True, now) if question.hints else "There is no hint for this.")
        elif word == "undo":
            say("Undone." if answers else "There is nothing to undo.", "dim")
            answers = answers[:-1]
            now = play(answers)
            shown = len(_lines(now)) - len(now.turns[-1].lines) - 1
        else:
            say(play_report.headline(now), "bold")
            return now


def _lines(play: Play) -> list[tuple[str, str]]:
    return [
        line
        for turn in play_report.turns(play)
        for line in [(f"\n{turn.title}", "bold"), *((each, "") for each in turn.lines)]
    ]


def _prompt(question: Question, hints: bool, play: Play) -> str:
    options = list(question.options)
    if hints and question.hints:
        scored = zip(options, question.hints, strict=True)
        percent = "about {:.0%}".format if play._basis.runs else numbers.percent
        mark = " (seems best)" if play._basis.runs else " (best)"
        options = [f"{name} {percent(score)}{mark * (name == question.best)}" for name, score in scored]
    if hints and question.mix:
        options = [
            f"{name}, to take {'about ' * play._basis.is_learned}{share:.0%} of the time"
            for name, share in zip(options, question.mix, strict=True)
        ]
    if _is_numbered(question):
        options = [f"[{number}] {name}" for number, name in enumerate(options, 1)]
    return (
        f"{question.prompt}: {', '.join(options)}?"
        if options
        else f"{question.prompt}, and type the faces, with nothing added:"
    )


def _is_numbered(question: Question) -> bool:
    return not any(option.lstrip("-").isdigit() for option in question.options)


def _by_number(typed: str, question: Question) -> str:
    numbered = {str(number): name for number, name in enumerate(question.options, 1)}
    return numbered.get(typed, typed) if _is_numbered(question) else typed
