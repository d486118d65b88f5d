"""Every call from `balance` into `fights`: one question about two fighters, answered as plain figures."""

from tiltyard.balance.bouts.asking import Bout, Figures, Kind, solve, spelled
from tiltyard.balance.bouts.survey import Survey
from tiltyard.fights.matchup import Tactics

__all__ = ["Bout", "Figures", "Kind", "Survey", "Tactics", "solve", "spelled"]
