"""Tiltyard: a workbench for people who design tabletop combat rules.

The public API is what this module and `tiltyard.rules` list. Each name is imported when first used, so that
asking for the odds of 3d6 does not wait for the duel solver.
"""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from tiltyard.errors import LimitError as LimitError
from tiltyard.errors import RuleError as RuleError
from tiltyard.errors import TiltyardError as TiltyardError
from tiltyard.results import Result as Result

if TYPE_CHECKING:
    from tiltyard.balance.builds import Builds as Builds
    from tiltyard.balance.builds import builds as builds
    from tiltyard.balance.check import Check as Check
    from tiltyard.balance.check import check as check
    from tiltyard.balance.diff import Diff as Diff
    from tiltyard.balance.diff import diff as diff
    from tiltyard.balance.encounters import Encounters as Encounters
    from tiltyard.balance.encounters import encounters as encounters
    from tiltyard.balance.grid import Grid as Grid
    from tiltyard.balance.grid import grid as grid
    from tiltyard.balance.matters import Matters as Matters
    from tiltyard.balance.matters import matters as matters
    from tiltyard.balance.price import Prices as Prices
    from tiltyard.balance.price import price as price
    from tiltyard.balance.tune import Tuning as Tuning
    from tiltyard.balance.tune import tune as tune
    from tiltyard.balance.verdicts import Verdicts as Verdicts
    from tiltyard.balance.verdicts import verdicts as verdicts
    from tiltyard.balance.worth import Worth as Worth
    from tiltyard.balance.worth import worth as worth
    from tiltyard.dice.questions import Odds as Odds
    from tiltyard.dice.questions import Rolls as Rolls
    from tiltyard.dice.questions import odds as odds
    from tiltyard.dice.questions import roll as roll
    from tiltyard.fights.advice.counsel import BestPlay as BestPlay
    from tiltyard.fights.advice.study import tactics as tactics
    from tiltyard.fights.attack import Attack as Attack
    from tiltyard.fights.attack import attack as attack
    from tiltyard.fights.battle.results import Battle as Battle
    from tiltyard.fights.battle.results import Day as Day
    from tiltyard.fights.battle.results import battle as battle
    from tiltyard.fights.battle.results import day as day
    from tiltyard.fights.battle.sizing import EvenFight as EvenFight
    from tiltyard.fights.battle.sizing import FoesForRisk as FoesForRisk
    from tiltyard.fights.battle.sizing import even_fight as even_fight
    from tiltyard.fights.battle.sizing import foes_for_risk as foes_for_risk
    from tiltyard.fights.battle.story import BattleStory as BattleStory
    from tiltyard.fights.battle.story import narrate_battle as narrate_battle
    from tiltyard.fights.conformance import Conformance as Conformance
    from tiltyard.fights.conformance import conform as conform
    from tiltyard.fights.duel import Duel as Duel
    from tiltyard.fights.duel import duel as duel
    from tiltyard.fights.fighter_sheet import FighterSheet as FighterSheet
    from tiltyard.fights.fighter_sheet import sheet as sheet
    from tiltyard.fights.gauntlet import Gauntlet as Gauntlet
    from tiltyard.fights.gauntlet import gauntlet as gauntlet
    from tiltyard.fights.play.playing import Play as Play
    from tiltyard.fights.play.playing import play as play
    from tiltyard.fights.transitions.cache import clear_cache as clear_cache
    from tiltyard.games.game import Game as Game
    from tiltyard.games.game import load as load
    from tiltyard.games.rulebook import Rulebook as Rulebook
    from tiltyard.games.rulebook import rulebook as rulebook
    from tiltyard.games.template import new as new
    from tiltyard.games.template import new_system as new_system
    from tiltyard.kinetic.energy import Energy as Energy
    from tiltyard.kinetic.energy import energy as energy
    from tiltyard.reports.exports import save as save
    from tiltyard.spreadsheets.formats.worksheet import SheetError as SheetError
    from tiltyard.spreadsheets.imported import Imported as Imported
    from tiltyard.spreadsheets.importer import import_sheet as import_sheet
    from tiltyard.spreadsheets.workbook import export as export

    serve: Callable[..., None]  # not imported, since the page is built on this module
    __version__: str

_HOMES = {
    "dice.questions": ("Odds", "Rolls", "odds", "roll"),
    "games.game": ("Game", "load"),
    "spreadsheets.formats.worksheet": ("SheetError",),
    "spreadsheets.imported": ("Imported",),
    "spreadsheets.importer": ("import_sheet",),
    "spreadsheets.workbook": ("export",),
    "games.template": ("new", "new_system"),
    "fights.attack": ("Attack", "attack"),
    "fights.duel": ("Duel", "duel"),
    "fights.advice.counsel": ("BestPlay",),
    "fights.advice.study": ("tactics",),
    "fights.battle.results": ("Battle", "Day", "battle", "day"),
    "fights.battle.sizing": ("EvenFight", "FoesForRisk", "even_fight", "foes_for_risk"),
    "fights.battle.story": ("BattleStory", "narrate_battle"),
    "fights.conformance": ("Conformance", "conform"),
    "fights.gauntlet": ("Gauntlet", "gauntlet"),
    "fights.play.playing": ("Play", "play"),
    "fights.fighter_sheet": ("FighterSheet", "sheet"),
    "fights.transitions.cache": ("clear_cache",),
    "kinetic.energy": ("Energy", "energy"),
    "balance.grid": ("Grid", "grid"),
    "balance.worth": ("Worth", "worth"),
    "balance.matters": ("Matters", "matters"),
    "balance.encounters": ("Encounters", "encounters"),
    "balance.builds": ("Builds", "builds"),
    "balance.diff": ("Diff", "diff"),
    "balance.verdicts": ("Verdicts", "verdicts"),
    "balance.check": ("Check", "check"),
    "balance.tune": ("Tuning", "tune"),
    "balance.price": ("Prices", "price"),
    "games.rulebook": ("Rulebook", "rulebook"),
    "reports.exports": ("save",),
    "web.server": ("serve",),
}
_HOME_OF = {name: home for home, listed in _HOMES.items() for name in listed}

if not TYPE_CHECKING:
    __all__ = ["LimitError", "Result", "RuleError", "TiltyardError", *_HOME_OF]

    def __getattr__(name: str) -> Any:
        if name in ("dice", "rules", "systems"):
            return importlib.import_module(f"tiltyard.{name}")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("tiltyard")
        if name not in _HOME_OF:
            hint = ". The `balance` command is tiltyard.verdicts()" * (name == "balance")
            raise AttributeError(f"module 'tiltyard' has no attribute {name!r}{hint}")
        return getattr(importlib.import_module(f"tiltyard.{_HOME_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__


def _display(result: Result, form: Literal["text", "html"]) -> str:
    from tiltyard.reports import display

    return display(result, form)


Result._display = _display
