"""The games on offer: the stock games, and the one file that the server may read and write."""

import hashlib
from functools import lru_cache
from pathlib import Path

from tiltyard import files, names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases, starters
from tiltyard.games.columns import further_tables, stand_in_system
from tiltyard.games.editable import EditableGame
from tiltyard.games.faults import Fault, GameError
from tiltyard.games.game import MOST_BYTES, TABLES, Game, from_text, origin_of, stock_game, system_of
from tiltyard.language.reading.source import Source
from tiltyard.systems import registry
from tiltyard.systems.registry import Rules
from tiltyard.web.shapes import Shape

SOURCE = "this game"  # what messages call a game that came from the page
EDITABLE = (*TABLES, "options", "balance", "goals")
TITLES = {  # of the stock systems, the most familiar first
    "hitpoints": "Armor class and hit points, as in d20 games",
    "wargame": "Squads that roll to hit, to wound and to save",
    "pool": "Pools of damage dice against soak",
    "stagger": "Hit locations, staggers and wounds",
    "bruise": "Armor that turns wounds into bruises",
    "firepower": "Squads that trade volleys against Toughness",
}


class Offer(Shape):
    id: str
    """The same from one run of the server to the next."""
    name: str
    is_file: bool
    game: str
    """Its text as it stands. Empty if its file is gone."""
    changed: str | None = None
    """Its text with the changes that the server was started with, if any."""


class Template(Shape):
    """Rules that a new game can start from."""

    name: str
    title: str
    about: str
    is_written: bool


class Offers(Shape):
    games: list[Offer]
    templates: list[Template]
    served: str | None
    """The id of the game that the server was started with, if any."""


class GameStore:
    def __init__(self, served: Game | None, rules: Rules) -> None:
        self._served, self._rules = served, rules
        is_file = served is not None and Path(served.source).is_file()
        self._path = Path(served.source).resolve() if served and is_file else None
        self.game = lru_cache(maxsize=16)(self._game)  # each edit brings several questions about one text
        self.stock = lru_cache(self._stock_text)

    def rules_for(self, system: object) -> Rules:
        """The designer's own rules go only with their own systems, so that the stock games still open."""
        is_own = isinstance(system, str) and names.match(system, registry.own_systems(self._rules))
        return self._rules if is_own else None

    def editable(self, text: str) -> EditableGame:
        """A game whose faults, if any, are all in cells or in written rules, which the page can show."""
        try:
            return EditableGame(text, self.game(text).system)
        except GameError as error:
            if not all(fault.remark or fault.path for fault in error.faults):
                raise
            data = phrases.parse(text)
            if error.faults[0].remark:
                return EditableGame(text, stand_in_system(data), error.faults)
            if not all(fault.path[0] in (*EDITABLE, *further_tables(data)) for fault in error.faults):
                raise
            system = system_of(data, SOURCE, text, self.rules_for(data.get("system")))
            undeclared = [table for table in further_tables(data) if table not in system.gear]
            if undeclared and "rules" not in data:
                raise
            if undeclared:
                return EditableGame(text, stand_in_system(data), list(map(_undeclared, undeclared)))
            return EditableGame(text, system, error.faults)

    def offers(self) -> Offers:
        known = dict.fromkeys(
            [*registry.own_systems(self._rules), *registry.stock_names(), *starters.names()]
        )
        games = [Offer(id=f"stock:{name}", name=name, is_file=False, game=self.stock(name)) for name in known]
        own = registry.own_systems(self._rules)
        templates = [
            *map(self._template, own),
            *(
                Template(**each._asdict(), is_written=True)
                for each in starters.starters()
                if each.name not in own
            ),
            *(self._template(name) for name in TITLES if name not in own),
        ]
        if self._served is None:
            return Offers(games=games, templates=templates, served=None)
        served = self._offer(self._served)
        games = [served, *(each for each in games if each.id != served.id)]
        return Offers(games=games, templates=templates, served=served.id)

    def save(self, key: str, text: str, replaces: str) -> None:
        if self._path is None or key != self.offers().served:
            raise TiltyardError("this game's file is not the one being served. Download the game instead.")
        self.game(text)
        output = files.Output(self._path, force=True)
        output.expect(replaces, text)
        output.write(text)

    def _game(self, text: str) -> Game:
        try:
            system = phrases.parse(text).get("system")
        except ValueError:
            system = None  # from_text says what is wrong
        return from_text(text, SOURCE, self.rules_for(system))

    def _template(self, name: str) -> Template:
        about = registry.find(name, self.rules_for(name)).about
        return Template(
            name=name,
            title=f"{TITLES[name]} ({name})" if name in TITLES else name,
            about=about,
            is_written=False,
        )

    def _stock_text(self, name: str) -> str:
        rules = self.rules_for(name)
        if name in starters.names() and not rules:
            return starters.text_of(name)
        return stock_game(registry.find(name, rules), rules).to_toml()

    def _offer(self, game: Game) -> Offer:
        if self._path:
            key, name, text = f"file:{_digest(str(self._path))}", self._path.name, self._on_disk()
        else:
            name = game.source if "rules" in game.data else game.system.name
            key, text = f"stock:{name}", self.stock(name)
        # Changes made to the file's old text would hide its new text.
        is_current = not self._path or text == origin_of(game).text
        changed = game.to_toml() if is_current and game.to_toml() != text else None
        key += f":{_digest(repr(origin_of(game).changes))}" if origin_of(game).changes else ""
        return Offer(id=key, name=name, is_file=bool(self._path), game=text, changed=changed)

    def _on_disk(self) -> str:
        if self._path is None or not self._path.exists():
            return ""
        return files.decode(files.read(self._path, MOST_BYTES), self._path.name)


def _undeclared(table: str) -> Fault:
    """It is told in the rules, which stay as they were typed."""
    message = f'the game has a table "{table}", so the rules need the heading "gear {table}:".'
    message += " To drop the table, delete its rows first."
    return Fault(("rules",), message, remark=Source("").remark(0, message))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
