"""The game that a site opens on, and the replies that its first page needs."""

from pathlib import Path
from typing import Any, get_args

from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, origin_of
from tiltyard.site import tools
from tiltyard.systems import registry
from tiltyard.systems.registry import RulesFile
from tiltyard.web import card, routes
from tiltyard.web.game_store import GameStore, Offer

FIRST_GAME = "stock:pool"  # as in work/games.js
FIRST_QUESTION = {"kind": "grid", "measure": "lost", "rough": True}  # as in views/overview.js


def rules_of(game: Game | None) -> RulesFile | None:
    """The builder's own Python, which the site carries without the path that it had."""
    if game is None:
        return None
    if isinstance(rules := origin_of(game).rules, RulesFile):
        return RulesFile(Path(rules.path).name, rules.text)
    if game.system.name not in registry.stock_names() and registry.match(game.system.name) is game.system:
        raise TiltyardError(
            f"a site cannot carry the installed system {game.system.name}. Give its file with --rules."
        )
    return None


def replies(game: Game | None) -> list[dict[str, Any]]:
    store = GameStore(None, rules_of(game))
    offers = store.offers()
    if game is not None:
        offers.games.insert(0, own := _offer(game))
        offers.served = own.id
    text = next(each.game for each in offers.games if each.id == (offers.served or FIRST_GAME))
    found = [{"request": {"route": "games"}, "reply": offers.model_dump(mode="json")}]
    questions = [
        FIRST_QUESTION,
        *({"kind": "card", "line": line, "rough": True} for line in get_args(card.Line) if game),
    ]
    requests = [("draft", {"game": text, "edits": []}), ("jobs", {"kind": "demo"})]
    for route, body in [*requests, *(("jobs", {**each, "game": text}) for each in questions)]:
        status, reply = routes.call(store, route, body)
        if status == 200:
            found.append({"request": {"route": route, "body": body}, "reply": reply})
    return found


def _offer(game: Game) -> Offer:
    name = Path(game.source).name if Path(game.source).is_file() else f"{game.system.name}.toml"
    text = game.to_toml()
    return Offer(id=f"site:{name}:{tools.digest([text.encode()])}", name=name, is_file=False, game=text)
