"""Every call from `balance` into `fights`: one question about two fighters, answered as plain figures."""

from tiltyard.balance.bouts.asking import Bout, Figures, Kind, solve, spelled
from tiltyard.balance.bouts.survey import Survey

__all__ = ["Bout", "Figures", "Kind", "Survey", "solve", "spelled"]
