import json
import math

import pytest

import tiltyard
from tiltyard.cli import main
from tiltyard.dice import parse


def test_the_designers_conversions():
    energy = tiltyard.energy()
    assert [each.points for each in energy.strikes][:7] == [
        (1, 2),
        (4, 5),
        (2, 5),
        (4, 12),
        (2, 2),
        (4, 4),
        (6, 6),
    ]
    assert [each.points for each in energy.armors] == [(1, 2), (1, 1), (3, 3), (2, 2), (7, 7), (12, 12)]


@pytest.mark.parametrize(("joules", "points"), [(12.4, 0), (12.5, 1), (37.5, 2), (62.5, 3)])
def test_halves_round_up(joules, points):
    assert tiltyard.energy(joules=joules).strike.points == (points, points)


@pytest.mark.parametrize(
    ("mass", "speed", "joules"),
    [(2, 10, (100, 100)), ("50 g", "144-216 km/h", (40, 90)), ("450gr", "300 fps", (121.9, 121.9))],
)
def test_energy_is_half_of_mass_times_speed_squared(mass, speed, joules):
    assert tiltyard.energy(mass=mass, speed=speed).strike.joules == pytest.approx(joules, abs=0.05)


@pytest.mark.parametrize(
    ("thickness", "joules", "warned"),
    [
        (1, 55, False),
        (3, 300, False),
        (math.sqrt(2), math.sqrt(55 * 175), False),
        (math.sqrt(6), math.sqrt(175 * 300), False),
        (0.5, 55 * 55 / 175, True),
        (4.5, 300 * 300 / 175, True),
    ],
)
def test_plate_follows_a_power_law(thickness, joules, warned):
    energy = tiltyard.energy(thickness=thickness)
    assert (energy.armor.joules.low, bool(energy.warnings)) == (pytest.approx(joules), warned)


@pytest.mark.parametrize(
    ("grade", "times"),
    [("munition-iron", 0.5), ("low-carbon", 0.75), ("medium carbon", 1.1), ("hardened steel", 1.5)],
)
def test_grade_multiplies_and_padding_adds(grade, times):
    armor = tiltyard.energy(thickness=2, grade=grade, padding="20-50").armor
    assert armor.joules == pytest.approx((175 * times + 20, 175 * times + 50))


@pytest.mark.parametrize(
    ("joules", "pierce", "slash"),
    [
        (79, "stopped", "stopped"),
        (80, "through", "stopped"),
        (110, "serious", "stopped"),
        (160, "serious", "through"),
        (190, "serious", "serious"),
    ],
)
def test_defeating_chain_mail(joules, pierce, slash):
    energy = tiltyard.energy(joules=joules)
    found = [energy.defeats(kind)["your strike"]["chain mail"] for kind in ("pierce", "slash")]
    assert found == [(pierce, pierce), (slash, slash)]


def test_a_range_gives_the_worst_and_the_best_case_and_padding_counts():
    assert tiltyard.energy().defeats("pierce")["one-handed weapon"]["chain mail"] == ("stopped", "serious")
    assert tiltyard.energy(padding=30).defeats("pierce")["one-handed weapon"]["chain mail"] == (
        "stopped",
        "through",
    )


@pytest.mark.parametrize(("low", "high"), [(1, 6), (2, 12), (4, 12), (3, 18), (0, 5), (7, 40)])
def test_the_first_dice_suggested_fit_the_range(low, high):
    totals = parse(tiltyard.energy(joules=(25 * low, 25 * high)).strike.dice[0]).distribution().weights
    assert (min(totals), max(totals)) == (low, high)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"mass": 1}, "both its mass and its speed"),
        ({"joules": 1, "mass": 1, "speed": 1}, "or else"),
        ({"joules": -1}, "from 0"),
        ({"joules": math.nan}, "from 0"),
        ({"joules": "lots"}, "a number"),
        ({"joules": "1,5"}, "a number"),
        ({"joules": "5 pounds"}, "unit of joules"),
        ({"mass": "1 stone", "speed": 1}, "unit of mass"),
        ({"mass": 500, "speed": 500}, "past the limit"),
        ({"thickness": 0}, "from 0.01"),
        ({"thickness": 1, "armor": 50}, "not both"),
        ({"grade": "hardened"}, "thickness"),
        ({"thickness": 1, "grade": "bronze"}, "no grade"),
        ({"game": "pool"}, "bruise system"),
    ],
)
def test_refusals(asked, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        tiltyard.energy(**asked)


@pytest.mark.parametrize(
    ("asked", "joules"),
    [
        ({"joules": "140 joules"}, (140, 140)),
        ({"joules": "1,400"}, (1400, 1400)),
        ({"joules": "900 to 1,400.5 J"}, (900, 1400.5)),
        ({"mass": "2,000 grams", "speed": "10 meters per second"}, (100, 100)),
    ],
)
def test_amounts_are_read_as_people_write_them(asked, joules):
    assert tiltyard.energy(**asked).strike.joules == joules


def test_the_command(capsys):
    assert main(["energy", "--joules", "40-130", "--thickness", "2"]) == 0
    assert "2 to 5 points, or 1d4+1" in capsys.readouterr().out.splitlines()[0]
    assert main(["energy"]) == 0
    assert "Does a slash defeat the armor?" in capsys.readouterr().out
    assert main(["energy", "--joules", "100", "--set", "options.joules_per_point=10", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["strike"]["points"] == [10, 10]
