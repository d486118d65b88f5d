"""Time Tiltyard and its peers, and check that they agree: `python benchmarks/run.py [WORD...]`.

Words pick the benchmarks whose titles hold them. Every repeat is a new process, so nothing is cached between
repeats but compiled code. Needs Linux or macOS, `chromium`, and `pip install ".[benchmarks]"`.
"""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

REPEATS = 7
PATIENCE = 5  # seconds, after which a contender is not repeated again
# Storm's default solver promises 1e-6. The others are four standard errors.
TOLERANCES = {"Storm": 1e-6, "narrator": 0.064, "Numba": 0.003}
CHILD = """
import gc, json, time, {module}
work = {call}
gc.collect()  # or the imports' garbage is counted as part of the work
start = time.perf_counter()
answer = work()
print(json.dumps([time.perf_counter() - start, answer]))
"""
SELF_TIMED = "import json, page; print(json.dumps([{call}, None]))"
SCRIPTS = {"ours": CHILD, "peers": CHILD, "page": SELF_TIMED}


class Race(NamedTuple):
    """Calls are into ours.py, peers.py and page.py; anything else is a whole command."""

    title: str
    ours: str
    peers: dict[str, str] = {}  # noqa: RUF012
    scale: float = 1  # how many times more work ours does than the peers
    in_units: bool = False


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    answer: float | None


UNIT = "duel pool hero hero,weapon=mace"  # a whole command, which the longer ones are measured in
PARTY, HEROES = "party.toml", "fighter+rogue+cleric+wizard"
WRITTEN, TRACKS = "party-written.toml", "five-tracks.toml"
TROLL = "troll,regeneration=10,hit_points=84"
HIT_POINT_PEERS = {"Storm": "peers.storm_hit_points(200)", "icepool": "peers.icepool_hit_points(200)"}
RISK_PEERS = {"icepool": "peers.icepool_risk(100)"}

RACES = [
    Race("hit-point duel, 200 each", "ours.hit_points(200)", HIT_POINT_PEERS),
    Race("hit-point duel, as written rules", "ours.written('hit-points')", HIT_POINT_PEERS),
    Race("RISK, 100 v 100", "ours.risk(100)", RISK_PEERS),
    Race("RISK, as written rules", "ours.written('risk')", RISK_PEERS),
    Race("closing from 60, as written rules", "ours.written('closing')", {"Storm": "peers.storm_closing()"}),
    Race("initiative, as written rules", "ours.written('initiative')", {"Storm": "peers.storm_initiative()"}),
    Race(
        "1000d6",
        "ours.dice('1000d6', 3500)",
        {"dyce": "peers.dyce_sum(1000, 3500)", "icepool": "peers.icepool_sum(1000, 3500)"},
    ),
    Race("100d20kh50", "ours.dice('100d20kh50', 770)", {"icepool": "peers.icepool_keep(100, 50, 770)"}),
    Race(
        "a million 5 v 5 battles",
        "ours.battles(1_000_000)",
        {"narrator": "ours.narrated_battles(1_000)"},
        1_000,
    ),
    Race("pool duel, new game", "ours.pool()"),
    Race("pool duel, one weapon changed", "ours.pool_after_an_edit()"),
    Race("pool duel, 24 wounds, 2 Focus, best play", "ours.pool(',wounds=24,focus=2', 'best')"),
    Race("stagger duel from 100 yards, best play", "ours.closing(100)"),
    Race("100,000 battles of a party", "ours.party(100_000)"),
    Race("100,000 days of three fights", "ours.party(100_000, fights=3)"),
    Race("machine: a million duels", "ours.simulated(10**6)", {"Numba": "peers.numba_five_tracks(10**6)"}),
    Race("machine: 100,000 battles of a party", "ours.written_party(100_000)"),
    Race("machine: 10,000 battles, 5 a side", "ours.simulated(10_000, 5)"),
    Race("machine: 1,000 battles, 50 a side", "ours.simulated(1_000, 50)"),
    Race("machine: 100 battles, 500 a side", "ours.simulated(100, 500)"),
    Race("machine: duel", f"duel {TRACKS} a b", in_units=True),
    Race("machine: balance", f"balance {TRACKS}", in_units=True),
    Race("machine: a million 3 v 3", f"battle {TRACKS} 3*a 3*b --runs 1000000", in_units=True),
    Race("machine: ten million duels", f"duel {TRACKS} a b --runs 10000000", in_units=True),
    Race("machine: a party that learns", f"battle {WRITTEN} {HEROES} 6*goblin+ogre", in_units=True),
    Race("command: --help", "--help"),
    Race("command: odds 3d6", "odds 3d6"),
    Race("command: sheet, with the longest stock rules", "sheet hitpoints fighter"),
    Race("command: stock duel", UNIT),
    Race("command: two trolls that regenerate 10", f"duel hitpoints {TROLL} {TROLL}", in_units=True),
    Race(
        "command: 1,000 hit points a side", "duel hitpoints" + " fighter,hit_points=1000" * 2, in_units=True
    ),
    Race("command: balance pool", "balance pool", in_units=True),
    Race("command: tune pool", "tune pool -o tuned.toml --force", in_units=True),
    Race("command: balance on 200 weapons", "balance 200.toml", in_units=True),
    Race("balance on 200 weapons: the first finding", "ours.first_finding()"),
    Race("command: price wargame", "price wargame"),
    Race("question: 20 levels", "grid hitpoints both.hit_points=10..200:10 --measure rounds", in_units=True),
    Race(
        "question: a grid of groups",
        f"grid {PARTY} both.attack=0..9 --a {HEROES} --b 6*goblin+ogre",
        in_units=True,
    ),
    Race("question: how it feels", "grid pool both.wounds=12..24:3 --measure idle_turns", in_units=True),
    Race("question: encounters for a party", f"encounters {PARTY} {HEROES}", in_units=True),
    Race("question: encounters in stagger", "encounters stagger 4*soldier", in_units=True),
    Race("question: builds in pool", "builds pool", in_units=True),
    Race("question: squads of 500 points", "builds priced.toml --points 500", in_units=True),
    Race("question: matters in pool", "matters pool hero hero,weapon=mace", in_units=True),
    Race("question: matters to a party", f"matters {PARTY} {HEROES} 6*goblin+ogre", in_units=True),
    Race("command: import 190 weapons", "import pool weapons 190.csv -o game.toml --force"),
    Race("page: the grid after an edit", "page.after_an_edit('overview')"),
    Race("page: a duel after an edit", "page.after_an_edit('matchup')"),
    Race("site: a duel after an edit", "page.after_an_edit('matchup', is_site=True)"),
    Race("site: a first visit, to its heat map", "page.first_answer('overview')"),
    Race("site: a first visit, to a solved duel", "page.first_answer('matchup')"),
    Race("growth: hit-point duel, 632 each (10 x the pairs)", "ours.hit_points(632)"),
    Race("growth: hit-point duel, 2,000 each (100 x)", "ours.hit_points(2000)"),
    Race("growth: RISK, 316 v 316 (10 x the pairs)", "ours.risk(316)"),
    Race("growth: RISK, 1,000 v 1,000 (100 x)", "ours.risk(1000)"),
    Race("growth: hit-point duel as written rules, 632 each", "ours.written('hit-points', 632)"),
    Race("growth: initiative as written rules, 632 each", "ours.written('initiative', 632)"),
    Race("growth: stagger duel from 1,000 yards, best play", "ours.closing(1000)"),
    Race("growth: a million battles of a party", "ours.party(1_000_000)"),
    Race("growth: 10,000 battles of ten parties at once", "ours.party(10_000, size=10)"),
    Race("growth: 100,000 days of 20 fights", "ours.party(100_000, fights=20)"),
    Race("growth: 3162d6 (10 x the digits)", "ours.dice('3162d6', 11067)"),
    Race("growth: ten million battles", "ours.battles(10_000_000)"),
    Race("growth: import 1,900 weapons", "import pool weapons 1900.csv -o game.toml --force"),
]


def once(call: str) -> Timing:
    module = call.partition(".")[0]
    is_call = module in SCRIPTS
    words = (
        ["-c", SCRIPTS[module].format(module=module, call=call)]
        if is_call
        else ["-m", "tiltyard", *call.split()]
    )
    folder, start = Path(__file__).parent if is_call else None, time.perf_counter()
    with subprocess.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{call} failed")
    seconds, answer = json.loads(output.splitlines()[-1]) if is_call else (time.perf_counter() - start, None)
    return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), answer)


def medians(calls: list[str]) -> list[Timing]:
    """The contenders take turns, so that a slow minute on the machine falls on all of them."""
    runs: list[list[Timing]] = [[] for _ in calls]
    spent = [0.0] * len(calls)
    for _ in range(REPEATS):
        for index, call in enumerate(calls):
            if spent[index] < PATIENCE:
                began = time.perf_counter()
                runs[index].append(once(call))
                spent[index] += time.perf_counter() - began
    return [
        Timing(statistics.median(t.seconds for t in found), max(t.megabytes for t in found), found[0].answer)
        for found in runs
    ]


def spell(seconds: float) -> str:
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:,.4g} s"
        if seconds > 100
        else f"{seconds:.3g} s"
    )


def main(words: list[str]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its byte code
    compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)
    for rows in 190, 1900:
        lines = (f"Blade {n},medium,{4 + n % 9}d,+{n % 2}\n" for n in range(rows))
        Path(f"{rows}.csv").write_text("Weapon,Class,Damage,Attack\n" + "".join(lines), encoding="utf-8")
    once(f"ours.write_armory({str(Path('200.toml').resolve())!r})")
    for game in f"examples/{PARTY}", f"examples/{WRITTEN}", f"benchmarks/games/{TRACKS}":
        shutil.copy(Path(__file__).parents[1] / game, ".")
    once("price hitpoints -o priced.toml")
    for compiling in (
        "ours.pool('', 'best')",
        "ours.battles(10)",
        "duel pool hero hero",
        "battle healer knight+cleric knight+cleric",
    ):
        once(compiling)
    print("| Work | Tiltyard | Peak memory | Units, or peers: time, memory, times as long |")
    print("|---|---:|---:|---|")
    for race in RACES:
        if words and not any(word in race.title for word in words):
            continue
        ours, *peers = medians([race.ours, *race.peers.values(), *[UNIT] * race.in_units])
        cells = [f"**{ours.seconds / peers.pop().seconds:.1f} units**"] if race.in_units else []
        for name, peer in zip(race.peers, peers, strict=True):
            assert ours.answer is not None and peer.answer is not None
            if abs(peer.answer - ours.answer) > TOLERANCES.get(name, 1e-9):
                sys.exit(f"{race.title}: {name} gives {peer.answer}, and Tiltyard {ours.answer}")
            seconds = peer.seconds * race.scale
            cells.append(
                f"{name} {spell(seconds)}, {peer.megabytes:.0f} MB, **{seconds / ours.seconds:,.1f}x**"
            )
        memory = "" if race.ours.startswith("page") else f"{ours.megabytes:.0f} MB"
        print(f"| {race.title} | {spell(ours.seconds)} | {memory} | {'; '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(sys.argv[1:])
