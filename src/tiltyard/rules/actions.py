"""Actions: intents that are aimed at foes, allies or oneself, and that a turn may hold several of."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from tiltyard import names

Aim = Literal["foes", "allies", "side", "self"]
AIMS: tuple[str, ...] = get_args(Aim)
TARGETINGS = ("weakest", "spread", "random")  # the ways to pick among foes


@dataclass(frozen=True)
class Action:
    """An intent with an aim. `strike`, `damage`, `suffer` and `recoil` run once for each of its targets."""

    intent: Any
    at: Aim = "foes"
    """"side" is oneself or one's allies. Of these, those with the least share of their health come first."""
    targets: int = 1
    reaches_down: bool = False
    """It can be aimed at allies who are down."""
    then: Any = None
    """Unless this is None, the turn goes on, and `act_again` is handed it."""
    then_if_landed: Any = None
    """Takes the place of `then` if a blow lands on its last target."""

    def __post_init__(self) -> None:
        if self.at not in AIMS:
            raise ValueError(names.unknown(str(self.at), AIMS, "aim"))
        if not isinstance(self.targets, int) or self.targets < 1 or self.intent is None:
            raise ValueError(f"an action needs an intent and 1 or more targets, not {self!r}")
