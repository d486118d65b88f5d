"""Wargame volleys: hit, save, and kill on Toughness dice (WarStrike, at The M42 Project)."""

from tiltyard import names
from tiltyard.rules import Fields, field
from tiltyard.systems import stock
from tiltyard.systems.rewriting import Text, word


class Terrain(Fields):
    cover: int = field(0, "Added to Cover Value.")
    concealed: bool = field(False, "It conceals a unit.")
    toughness: int = field(0, "Added to Toughness against shooting.", least=0, most=20)


TERRAIN = {
    "open": {},
    "woods": {"cover": 1, "concealed": True},
    "hedge": {"cover": 1, "concealed": True},
    "fence": {"cover": 1, "concealed": True},
    "wall": {"cover": 2, "concealed": True},
    "ruins": {"cover": 2, "concealed": True, "toughness": 1},
    "dug_in": {"cover": 2, "concealed": True, "toughness": 1},
    "building": {"cover": 3, "concealed": True},
    "bunker": {"cover": 4, "concealed": True},
}


class Tables(stock.Tables):
    terrain: dict[str, Terrain] = field(TERRAIN, "Each terrain's cover, concealment and Toughness.")

    def write(self, text: Text) -> None:
        if self.changes("terrain"):
            # The first is that of a unit that names none.
            terrain = {names.match("open", self.terrain) or "open": Terrain()} | self.terrain
            text.set_words("terrain = one of", terrain)
            rows = ((word(name), x.cover, x.concealed, x.toughness) for name, x in terrain.items())
            text.set_grid("table", "terrains", ["terrain", "cover", "concealed", "toughness"], rows)


system = stock.stock_system("firepower")
