"""What programs may rely on. Once released, a word of tests/data/surface.txt is never taken out.

To list something new, run this with the variable UPDATE_SURFACE set. That only ever adds.

tests/data/surface-0.1.txt has the first release's details: defaults, the order of arguments and nested JSON
keys. It is what `details()` gave on that release, and is never edited. Later versions may add to it.
"""

import asyncio
import inspect
import os
import re
from functools import cache
from pathlib import Path
from typing import get_args

import httpx
import typer

import tiltyard
from tiltyard.cli import main
from tiltyard.cli.app import app
from tiltyard.games.game import from_text
from tiltyard.rules.referee import Step
from tiltyard.systems import registry
from tiltyard.web.app import create_app
from tiltyard.web.game_store import GameStore
from tiltyard.web.jobs import Jobs

LISTED = Path(__file__).parent / "data/surface.txt"
CHANGED = {"--tactics='plain'", "tactics='plain'"}  # defaults whose upgrade step is in the changelog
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
        tiltyard.even_fight(*pair, runs=9, seed=1),
        tiltyard.day(*pair, runs=9, seed=1),
        tiltyard.foes_for_risk(*pair, runs=9, seed=1),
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
    for name in registry.stock_names():
        rules = vars(inspect.getmodule(tiltyard.load(name).system.strike))
        yield f"steps of {name}", [each for each, value in rules.items() if isinstance(value, Step)]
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


def parameters(title, function):
    """As in `game@0`, `first`, `first='toss'`; and apart, those that must be given."""
    words, required = [], []
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name.startswith("_") or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        words.append(each.name if each.kind == each.KEYWORD_ONLY else f"{each.name}@{at}")
        if each.default is each.empty:
            required.append(each.name)
        elif isinstance(each.default, str | int | float | tuple | None):
            words.append(f"{each.name}={each.default!r}")
    yield title, words + [word for name in keywords(function) for word in (name, f"{name}=None")]
    yield f"{title} requires", required


def keys(value, path=""):
    """The path of every key in some JSON. Outcomes, rows' names and places in a list are all `*`."""
    if isinstance(value, list | tuple):
        for each in value:
            yield from keys(each, f"{path}.*")
    elif isinstance(value, dict):
        for key, each in value.items():
            is_data = re.fullmatch(r"-?\d+", key) or path in (".weapons", ".armor", ".fighters")
            yield (inner := f"{path}.{'*' if is_data else key}")
            yield from keys(each, inner)


def accepted(schema, models, path=""):
    """The path of every key that a request may have."""
    if "$ref" in schema:
        schema = models[schema["$ref"].rpartition("/")[2]]
    kind = schema.get("properties", {}).get("kind", {})
    for name in kind.get("enum", [kind.get("const")]):
        for key, each in schema.get("properties", {}).items():
            yield (inner := f"{path}{f'({name})' if name else ''}.{key}")
            yield from accepted(each, models, inner)
    for each in [*schema.get("oneOf", []), *schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from accepted(each, models, path)


def served():
    transport = httpx.ASGITransport(create_app(GameStore(None, None), Jobs()))
    client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")

    def ask(path, sent=None):
        return asyncio.run(client.request("POST" if sent else "GET", path, json=sent)).json()

    described = ask("/api/openapi.json")
    for path, methods in described["paths"].items():
        for method in (each for each in methods.values() if "requestBody" in each):
            schema = method["requestBody"]["content"]["application/json"]["schema"]
            yield f"route {path} takes", list(accepted(schema, described["components"]["schemas"]))
    yield "route /api/games gives", keys(ask("/api/games"))
    yield "route /api/draft gives", keys(ask("/api/draft", {"game": SMALL}))
    stagger = tiltyard.load("stagger").to_toml()
    for question in {"kind": "grid", "game": stagger}, {"kind": "odds", "expressions": ["d100"]}:
        status = ask("/api/jobs", question)
        for _ in range(1000):
            if status["state"] == "working":
                status = ask(f"/api/jobs/{status['id']}")
        yield f"route /api/jobs gives, for {question['kind']}", keys(status["answer"]["report"])


def details():
    dice = tiltyard.dice.parse("d4")
    for module in tiltyard, tiltyard.rules, tiltyard.dice:
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)) or name == "System":
                yield from parameters(f"{module.__name__}.{name}()", function)
    for kind in tiltyard.rules.Referee, *map(type, [dice, dice.distribution(), *results()]):
        for name in public(kind):
            if inspect.isfunction(method := getattr(kind, name)):
                yield from parameters(f"{kind.__name__}.{name}()", method)
    for result in results():
        yield f"{type(result).__name__} JSON", keys(result.to_json())
    main(["--version"])
    for name, command in typer.main.get_command(app).commands.items():
        named = {each.opts[0] if each.opts[0][0] == "-" else each.metavar: each for each in command.params}
        places = [f"{each.metavar}@{at}" for at, each in enumerate(command.params) if each.opts[0][0] != "-"]
        defaults = [f"{word}={each.default!r}" for word, each in named.items() if not each.required]
        yield f"command {name}", places + defaults
        yield f"command {name} requires", [word for word, each in named.items() if each.required]
    yield from served()


def read(path):
    lines = [line.partition(":") for line in path.read_text(encoding="utf-8").splitlines()]
    return {title: set(words.split()) for title, _, words in lines}


def test_the_first_releases_defaults_orders_and_keys_still_hold():
    now = {title: {word.replace(" ", "_") for word in words} for title, words in details()}
    broken = {
        title: now[title] - words if title.endswith(" requires") else words - now[title] - CHANGED
        for title, words in read(LISTED.with_name("surface-0.1.txt")).items()
    }
    assert not {title: words for title, words in broken.items() if words}


def test_what_is_offered_is_what_is_listed():
    listed = read(LISTED)
    now = {title: set(words) for title, words in offered()}
    if os.environ.get("UPDATE_SURFACE"):
        listed |= {title: words | listed.get(title, set()) for title, words in now.items()}
        lines = [" ".join([f"{title}:", *sorted(listed[title])]) + "\n" for title in sorted(listed)]
        LISTED.write_text("".join(lines), encoding="utf-8")
    assert now == listed
