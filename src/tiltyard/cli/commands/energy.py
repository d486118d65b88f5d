"""The command that turns joules into damage and soak."""

from typing import Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import command
from tiltyard.results import Result


def _amount(metavar: str, about: str) -> Any:
    return typer.Option(metavar=metavar, help=about)


def _not_a_number(name: str) -> str:
    if name.replace("-", "").replace(".", "").isdigit():
        raise typer.BadParameter(f"that is no game. For a strike, write --joules {name}.")
    return name


@command(
    "energy",
    "energy --joules 40-130",
    "energy --mass 70g --speed 55 --thickness 1.5 --grade hardened --padding 30",
)
def energy(
    game: Annotated[
        Any, typer.Argument(metavar="GAME", parser=_not_a_number, help="A bruise game, for its options.")
    ] = "bruise",
    joules: Annotated[str | None, _amount("J", "A strike's energy, or a range such as 40-130.")] = None,
    mass: Annotated[str | None, _amount("KG", "A strike's mass: kg, or with g, lb, oz or gr.")] = None,
    speed: Annotated[str | None, _amount("M/S", "Its speed: m/s, or with km/h, mph or fps.")] = None,
    armor: Annotated[str | None, _amount("J", "The energy that an armor stops.")] = None,
    thickness: Annotated[str | None, _amount("MM", "A plate's thickness: mm, or with cm or in.")] = None,
    grade: Annotated[
        str | None, _amount("METAL", "Its metal: munition-iron, low-carbon, medium-carbon or hardened.")
    ] = None,
    padding: Annotated[str | None, _amount("J", "The energy that padding adds to every armor.")] = None,
) -> Result:
    """Joules into damage dice and soak, and which strikes defeat which armors."""
    return tiltyard.energy(
        game,
        joules=joules,
        mass=mass,
        speed=speed,
        armor=armor,
        thickness=thickness,
        grade=grade,
        padding=padding,
    )
