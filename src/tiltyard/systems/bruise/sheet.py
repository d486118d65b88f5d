"""What a player of `bruise` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.bruise.fields import Fighter, Protection
from tiltyard.systems.bruise.rules import dice_against
from tiltyard.systems.suits import layers_at

TARGETS = {
    "no armor": Protection(0, armored=False, metal=False),
    "soft armor": Protection(0, armored=True, metal=False),
    "metal armor": Protection(0, armored=True, metal=True),
}


def sheet(fighter: Fighter) -> Sheet:
    options, weapon = fighter.options, fighter.wielded
    scores = {"Strength": fighter.strength, "Constitution": fighter.constitution, "Agility": fighter.agility}
    tracks = {"Bruise boxes": fighter.bruise_track, "Wound boxes": fighter.wound_track}
    traits = [weapon.name, weapon.kind, *["two-handed"] * weapon.two_handed, *["ranged"] * weapon.ranged]
    plates = [layer.thickness for layers in fighter.armor.values() for layer in layers if layer.thickness]
    warning = " ".join(dict.fromkeys(filter(None, map(options.plate_warning, plates))))
    return {
        **{name: f"{score} ({options.modifier(score):+})" for name, score in scores.items()},
        "To hit": f"{options.attack_roll} {fighter.attack:+}",
        "Defense": fighter.defense,
        **(tracks if options.harm == "tracks" else {"Hit points": fighter.hit_points}),
        **({"Mark off bruises": "[_] " * min(60, fighter.bruise_track)} if options.harm == "tracks" else {}),
        **({"Move": fighter.pace} if options.closing else {}),
        "Weapon": ", ".join(traits),
        "Damage": [
            {
                "Against": name,
                "Dice": str(dice_against(weapon, worn, options)),
                "Strength": fighter.strength_bonus,
            }
            for name, worn in (TARGETS if weapon.kind == "slash" else {"any": TARGETS["no armor"]}).items()
        ],
        "Soak": [_soak(fighter, at) for at in fighter.protection],
        **({"Warning": warning} if warning else {}),
    }


def _soak(fighter: Fighter, location: str) -> Sheet:
    options, soak = fighter.options, fighter.protection[location].soak
    faces = [face for face, at in enumerate(options.locations, 1) if at == location]
    line = {
        "Location": location,
        "Die": ", ".join(map(str, faces)),
        "Armor": " + ".join(layer.name for layer in layers_at(fighter.armor, location)) or "none",
        "Soak": soak,
    }
    if options.harm == "tracks":
        line["Wounded from"] = max(1, soak + (options.tie == "bruise"))
        line["Wounds"] = options.blow_deals + options.vital.get(location, 0)
        line["One more from"] = soak + options.extra_margin
    if fighter.cover:
        line["In cover on"] = ", ".join(str(face) for face in faces if face in fighter.cover)
    return line
