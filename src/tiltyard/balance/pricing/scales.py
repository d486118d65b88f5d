"""From fitted costs, which are only in proportion to each other, to points on the game's own scale."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tiltyard.balance.matchups.racing import Floats
from tiltyard.balance.pricing.fit import Fit
from tiltyard.fights.method import Z

USUAL_COST = 100  # of the reference fighter, where the game has no costs to keep the scale of
TOLERANCE = 0.1  # how far a cost may be from the fair one, as a share of the fighter's

Basis = Literal["total", "reference", "usual"]
Verdict = Literal["fair", "underpriced", "overpriced", "too_close_to_call"]


@dataclass(frozen=True)
class Price:
    row: str
    present: float
    fair: float | None
    """None if it has no even battle with the rest, at any numbers."""
    interval: tuple[float, float] | None
    """A 95% interval for the fair cost, from sampling."""
    verdict: Verdict | None
    """On its present cost. None if there is none to judge."""


@dataclass(frozen=True)
class Scale:
    """The worths of the entrants, in the game's points."""

    basis: Basis
    """What stays as it is: the present costs' total, or the reference fighter's cost, or its usual one."""
    worths: Floats  # each entrant's fair cost, gear and all
    anchor: Floats  # the weights of the log costs whose sum the scale holds still
    base: int | None = None  # for upgrades, the weakest row
    base_cost: float = 0
    upgrades: int = 0  # how many of the entrants are the table's rows

    @property
    def offset(self) -> float:
        """What turns an entrant's worth, gear and all, into its row's cost."""
        return 0 if self.base is None else float(self.base_cost - self.worths[self.base])

    def price(self, fit: Fit, at: int, name: str, present: float, is_whole: bool) -> Price:
        """The price of the entrant at index `at`. `is_whole` if the game's costs are whole numbers."""
        worths = self.worths
        if math.isnan(worths[at]):
            return Price(name, present, None, None, None)
        fair = worths[at] + self.offset
        slopes = self._slopes(at) - (0 if self.base is None else self._slopes(self.base))
        half = Z * fit.error(slopes)
        verdict: Verdict | None = None
        off = (present - fair) / worths[at]
        if self.basis != "usual" and (present > 0 or self.base is not None):
            verdict = "fair" if abs(off) <= TOLERANCE else "overpriced" if off > 0 else "underpriced"
            verdict = "too_close_to_call" if abs(abs(off) - TOLERANCE) < half / worths[at] else verdict
        # The cheapest fighter keeps two figures, as does the dearest upgrade.
        least = float(np.nanmin(worths))
        if self.base is not None:
            least = np.clip(np.nanmax(worths[: self.upgrades]) - worths[self.base], least / 100, least)
        places = 0 if is_whole else max(0, 1 - math.floor(math.log10(least)))
        shown = round(float(fair), places) if places else round(float(fair))
        shown = max(shown, 1) if is_whole and self.base is None else shown  # no fighter is free
        return Price(name, present, shown, (float(fair - half), float(fair + half)), verdict)

    def _slopes(self, at: int) -> Floats:
        """How one entrant's cost moves with each log cost."""
        slopes: Floats = self.worths[at] * ((np.arange(len(self.worths)) == at) - self.anchor)
        return slopes


def for_fighters(fit: Fit, present: Floats, reference: int) -> Scale:
    """The fighters that have costs keep their total. If none has, the reference fighter costs 100."""
    costs = np.exp(fit.log_costs)
    shares = np.where(present > 0, np.nan_to_num(costs), 0)
    if shares.any():
        return Scale("total", costs * present[shares > 0].sum() / shares.sum(), shares / shares.sum())
    return Scale("usual", *_held(costs, reference, USUAL_COST))


def for_upgrades(fit: Fit, present: Floats, reference_cost: float) -> Scale:
    """The weakest row keeps its cost, and each other adds what it adds to the reference fighter's worth."""
    costs = np.exp(fit.log_costs)
    own = costs[: len(present)]
    base, is_priced = int(np.nanargmin(own)), np.isfinite(own)
    spent, gained = (present - present[base])[is_priced].sum(), np.nansum(own - own[base])
    if reference_cost <= 0 and spent > 0 and gained > 0:
        anchor = np.zeros(len(costs))
        anchor[: len(own)] = np.nan_to_num(own) / gained
        anchor[base] -= is_priced.sum() * own[base] / gained
        return Scale("total", costs * spent / gained, anchor, base, present[base].item(), len(present))
    worths, anchor = _held(costs, len(present), reference_cost if reference_cost > 0 else USUAL_COST)
    basis: Basis = "reference" if reference_cost > 0 else "usual"
    return Scale(basis, worths, anchor, base, present[base].item(), len(present))


def _held(costs: Floats, at: int, cost: float) -> tuple[Floats, Floats]:
    """The worths and anchor if one entrant has a given cost; or, if it has no price, the first that has."""
    at = at if np.isfinite(costs[at]) else int(np.isfinite(costs).argmax())
    return costs * cost / costs[at], np.eye(len(costs))[at]
