"""Serving the page on loopback."""

import errno
import gc
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tiltyard.errors import TiltyardError
from tiltyard.games.game import GameLike, load, origin_of
from tiltyard.messages import remedy
from tiltyard.rules import System
from tiltyard.systems import registry

HOST, PORT = "127.0.0.1", 8458


def serve(
    game: GameLike | None = None,
    rules: System | str | Path | None = None,
    *,
    port: int = PORT,
    browser: bool = False,
) -> None:
    """Serve the workbench page until interrupted. Port 0 takes any that is free."""
    if game is None and rules is not None:
        own = rules if isinstance(rules, System) else registry.RulesFile.read(rules)
        game = next(iter(registry.own_systems(own)))
    served = None if game is None else load(game, rules)
    with _listening(port) as listener:
        import uvicorn

        from tiltyard.web.app import create_app
        from tiltyard.web.game_store import GameStore
        from tiltyard.web.jobs import Jobs

        jobs = Jobs()
        app = create_app(GameStore(served, origin_of(served).rules if served else None), jobs)
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"Tiltyard is at {address} (Ctrl-C stops it).", flush=True)
        threading.Thread(target=_warm_up, daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        settings = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", proxy_headers=False)
        with _responsive(), suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])
        jobs.stop_all()


@contextmanager
def _responsive() -> Iterator[None]:
    """Switch threads often, and seldom collect all garbage at once, so that a long job delays no request."""
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(0.0005)
    gc.set_threshold(50_000, 20, 50)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise TiltyardError(f"a port is from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TiltyardError(
                f"port {port} is in use. If Tiltyard is running already, open http://{HOST}:{port}/. "
                + remedy("port")
            ) from None
        raise TiltyardError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0).lower()}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small reply waits 40 ms
    return listener


def _warm_up() -> None:
    """Compile the solver, or load it, while the designer is still reading the first page."""
    from tiltyard.fights.battle.results import battle
    from tiltyard.fights.duel import duel

    game = load(registry.find("hitpoints"))
    fighter = next(iter(game.fighters))
    duel(game, fighter, fighter).to_json()
    duel("stagger", "conan", "knight", tactics="best")
    battle(game, fighter, fighter, runs=1, tactics="plain", workers=1)
    battle("healer", "cleric", "2*goblin", runs=1, workers=1)  # the simulator and the learner
