"""An attack roll against a defense, and damage off hit points: the family of most role-playing games."""

from typing import Self

from pydantic import model_validator

from tiltyard.systems import stock


class Tables(stock.Tables):
    _retired = ("double_subtracted_dice",)

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_fields_set
        if "critical" not in given and any("critical" in name for name in given):
            raise ValueError('say what a critical does too, as in critical = "double_dice".')
        return self


system = stock.stock_system("hitpoints")
