"""What programs may rely on. Taking a released word out of tests/data/surface.txt needs an upgrade step.

To list something new, run this with the variable UPDATE_SURFACE set. That only ever adds.
"""

import inspect
import os
from functools import cache
from pathlib import Path
from typing import get_args

import typer

import tiltyard
from tiltyard.cli import main
from tiltyard.cli.app import app
from tiltyard.games.game import from_text
from tiltyard.web.app import create_app
from tiltyard.web.game_store import GameStore
from tiltyard.web.jobs import Jobs

LISTED = Path(__file__).parent / "data/surface.txt"
SMALL = """format = 1
system = "hitpoints"
weapons.club.damage = "1d4"
fighters.x.hit_points = 2
"""


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


@cache
def results():
    return list(asked())


def asked():
    game, pair = tiltyard.load("stagger"), ("stagger", "conan", "joe")
    small = from_text(SMALL, "small.toml")
    for ask in tiltyard.attack, tiltyard.tactics, tiltyard.gauntlet:
        yield ask(*pair)
    for ask in tiltyard.play, tiltyard.narrate_battle:
        yield ask(*pair, seed=1)
    for ask in tiltyard.verdicts, tiltyard.check, tiltyard.tune, tiltyard.conform:
        yield ask(small)
    yield from (
        tiltyard.battle(*pair, runs=9, seed=1),
        tiltyard.even_fight(*pair, runs=9, tactics="plain"),
        tiltyard.day(*pair, runs=9, seed=1),
        tiltyard.foes_for_risk(*pair, runs=9, tactics="plain"),
        tiltyard.duel(*pair, rounds=1),
    )
    yield from (
        tiltyard.odds("d4"),
        tiltyard.roll("d4"),
        tiltyard.energy(),
        tiltyard.sheet(game, "joe"),
        game,
    )
    yield from (
        tiltyard.grid(game),
        tiltyard.worth(game, "a.savvy+=1", "a.strength"),
        tiltyard.diff(small, small),
    )
    yield tiltyard.import_sheet(game, "weapons", "pasted", content=b"Name,Damage\nWhip,1d4")


def keywords(function):
    """Those that a function takes as `**flags: Unpack[Flags]`."""
    last = [each for each in inspect.signature(function).parameters.values() if each.kind == each.VAR_KEYWORD]
    return [name for each in last for flags in get_args(each.annotation) for name in flags.__annotations__]


def offered():
    yield "tiltyard", tiltyard.__all__
    yield "tiltyard.rules", tiltyard.rules.__all__
    yield "tiltyard.rules.Referee", public(tiltyard.rules.Referee)
    yield "tiltyard.dice.parse() gives", public(tiltyard.dice.parse("d4"))
    for name in sorted(tiltyard.__all__):
        if inspect.isfunction(function := getattr(tiltyard, name)):
            yield f"tiltyard.{name}()", [*inspect.signature(function).parameters, *keywords(function)]
    for name in "System", "field":
        parameters = inspect.signature(getattr(tiltyard.rules, name)).parameters
        yield f"tiltyard.rules.{name}()", [each for each in parameters if not each.startswith("_")]
    for result in results():
        yield f"{type(result).__name__} attributes", public(result)
        yield f"{type(result).__name__} JSON", result.to_json()
    main(["--version"])
    for name, command in typer.main.get_command(app).commands.items():
        yield (
            f"command {name}",
            [flag for each in command.params for flag in each.opts if flag.startswith("-")],
        )
    for path, methods in create_app(GameStore(None, None), Jobs()).openapi()["paths"].items():
        yield f"route {path}", methods


def read(path):
    lines = [line.partition(":") for line in path.read_text(encoding="utf-8").splitlines()]
    return {title: set(words.split()) for title, _, words in lines}


def test_what_is_offered_is_what_is_listed():
    listed = read(LISTED)
    now = {title: set(words) for title, words in offered()}
    if os.environ.get("UPDATE_SURFACE"):
        listed |= {title: words | listed.get(title, set()) for title, words in now.items()}
        lines = [" ".join([f"{title}:", *sorted(listed[title])]) + "\n" for title in sorted(listed)]
        LISTED.write_text("".join(lines), encoding="utf-8")
    assert now == listed
