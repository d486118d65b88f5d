"""What a column's heading means, and what a section's title does."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tiltyard import names
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Line, text_of
from tiltyard.spreadsheets.values import cells, numbers

NAME, NOTE, IGNORE = "name", "note", "ignore"
MOST_HEADING = 80
BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
TABLE_WORDS = {
    "weapons": {"weapon", "waffe", "waffen", "arme"},
    "armor": {"armor", "rustung", "armure"},
    "fighters": {
        "fighter",
        "character",
        "creature",
        "monster",
        "npc",
        "pc",
        "pcs",
        "unit",
        "combatant",
        "hero",
    },
}
NAME_WORDS = {"name", "item", "nom", "nombre"}
FILLERS = {
    "base",
    "mod",
    "modifier",
    "bonus",
    "value",
    "rating",
    "score",
    "roll",
    "vs",
    "against",
    "is",
    "of",
}
SYNONYMS = [
    {"damage", "dmg", "dam", "dice", "die", "schaden"},
    {"note", "remark", "comment", "description", "special", "property", "properties", "trait"},
    {"weight", "wt", "wgt", "gewicht"},
    {"class", "category", "size", "group"},
    {"kind", "damagetype", "dmgtype"},
    {"soak", "dr", "damagereduction", "protection"},
    {"attack", "atk", "tohit"},
    {"hitpoint", "hp"},
    {"strength", "str"},
    {"constitution", "con"},
    {"dexterity", "dex"},
    {"agility", "agi"},
    {"cost", "price", "point", "pts"},
    {"twohanded", "2h", "2handed"},
]


@dataclass(frozen=True)
class Column:
    heading: str
    field: str | None
    """A field, NAME or IGNORE; or None if its cells are kept only as notes."""
    is_sure: bool = True
    """False for a match on only some of the heading, which yields to a surer one."""
    part: str = ""
    """Its entry in a field that is a table, as "Armor (torso)" has."""
    unit: str = ""


@lru_cache(maxsize=1 << 14)
def words(text: str) -> tuple[str, ...]:
    """A heading's words, singular and spelled one way."""
    found = (names.key(word).replace("armour", "armor") for word in re.findall(r"[^\W_]+", text))
    return tuple(re.sub(r"(?<=\w\w[^us])s$", "", word.replace("defence", "defense")) for word in found)


def table_named(text: str) -> str | None:
    """The one table that a title speaks of."""
    said = set(words(text[:MOST_HEADING]))
    found = [table for table, spellings in TABLE_WORDS.items() if said & spellings]
    return found[0] if len(found) == 1 else None


class Headings:
    """The headings and section titles that one table answers to."""

    def __init__(self, table: str, fields: Mapping[str, Field], chosen: Mapping[str, str]) -> None:
        self.table, self.fields = table, fields
        self.class_field = next((field for field in fields.values() if field.is_class), None)
        targets = [NAME, IGNORE, *fields]
        found = {names.key(heading): self._target(target, targets) for heading, target in chosen.items()}
        self.chosen = {heading: target for heading, target in found.items() if target}
        self.exact = {names.key(each): name for name, field in fields.items() for each in field.also}
        self.exact |= {names.key(name): name for name in fields}
        self.known = self._spellings()
        self._columns: dict[str, Column] = {}

    @staticmethod
    def _target(target: str, targets: list[str]) -> str | None:
        loosely = (each for each in targets if words(each) == words(target))
        return names.match(target, targets) or next(loosely, None)

    def _spellings(self) -> dict[str, str]:
        known = {"".join(words(name)): name for name in self.fields}
        for name, field in self.fields.items():
            for spelling in field.also:
                known.setdefault("".join(words(spelling)), name)
        for group in SYNONYMS:
            meant = {known[each] for each in group if each in known}
            if len(meant) == 1:
                known = {**dict.fromkeys(map("".join, map(words, group)), meant.pop()), **known}
        return known

    def column(self, heading: str) -> Column:
        if heading not in self._columns:
            self._columns[heading] = self._column(heading)
        return self._columns[heading]

    def _column(self, heading: str) -> Column:
        if len(heading) > MOST_HEADING:
            return Column(heading, None)
        if target := self.chosen.get(names.key(heading)):
            return Column(heading, target)
        said, own = words(heading), TABLE_WORDS[self.table]
        if field := self.exact.get(names.key(heading)):
            return Column(heading, field, field not in self.chosen.values())
        if field := self.known.get("".join(said)):
            is_count = self.fields[field].kind == "integer" and names.key(heading) == f"{field}s"
            return Column(heading, None if is_count else field, False)  # attacks are no attack bonus
        if said and set(said) <= NAME_WORDS | own:
            return Column(heading, NAME, bool(set(said) & NAME_WORDS))
        if self._is_name(heading):
            return Column(heading, NAME, False)
        return self._part(heading) or self._loosely(heading)

    def _part(self, heading: str) -> Column | None:
        """One entry of a field that is a table: "Armor (torso)", "Torso Armor" or "Bands 200"."""
        said, spelled = words(heading), re.findall(r"[^\W_]+", heading.lower())
        for name, at in (said[:-1], -1), (said[1:], 0):
            field = self.known.get("".join(name))
            if field and self.fields[field].kind == "table":
                is_whole = said[at] in FILLERS | NAME_WORDS | {"type", "worn"}
                return Column(heading, field, False) if is_whole else Column(heading, field, part=spelled[at])
        return None

    def _loosely(self, heading: str) -> Column:
        """A field among other words, as in "Base Damage" or "Weight (stones)"."""
        said, own = words(heading), TABLE_WORDS[self.table]
        units = [numbers.UNIT_OF[word] for word in said[1:] if word in numbers.UNIT_OF]
        unit = units[-1] if units else ""
        core = [
            word
            for word in words(BRACKETS.sub(" ", heading))
            if word not in FILLERS and word not in own and (word in self.known or word not in numbers.UNIT_OF)
        ]
        meant = {self.known.get(word) for word in core}
        field = self.known.get("".join(core)) or (meant.pop() if len(meant) == 1 else None)
        return Column(heading, field, False, unit=unit)

    def _is_name(self, heading: str) -> bool:
        """Whether a heading is a section's title, such as "Light Weapons", or says "Type of Weapon"."""
        said = set(words(heading))
        if not said & TABLE_WORDS[self.table]:
            return False
        rest = said - TABLE_WORDS[self.table] - {"of", "type", "melee", "missile"}
        return not rest or bool(self.section(heading) or self.section(BRACKETS.sub(" ", heading)))

    def field_of(self, column: Column | None) -> Field | None:
        return self.fields.get(column.field or "") if column else None

    def guess(self, columns: Iterable[Column]) -> dict[str, str]:
        """For each unknown heading, the field without a column that it may be a slip for."""
        taken = {column.heading: column.field for column in columns}
        free = {
            each: name for each, name in self.exact.items() if len(each) > 2 and name not in taken.values()
        }
        guesses = {}
        for heading in (heading for heading, field in taken.items() if not field and len(heading) > 2):
            key = names.key(heading)
            alike = [each for each in free if each[0] == key[0] or key in each]
            own = [each for each in alike if each == names.key(free[each])]
            if near := names.near(heading, own) or names.near(heading, alike):
                guesses[heading] = free[near[0]]
        return guesses

    def columns(self, line: Line) -> dict[int, Column]:
        return {x: self.column(text_of(cell)) for x, cell in line.cells.items()}

    def section(self, title: str) -> dict[str, Any] | None:
        """The fields that a title such as "Light Ranged Weapons" gives, or None if some word is unknown."""
        given: dict[str, Any] = {}
        said = [word for word in words(title) if word not in TABLE_WORDS[self.table] | {"class", "table"}]
        flags = {"".join(words(name)): name for name, field in self.fields.items() if field.kind == "flag"}
        for attempt in ["".join(said)], said:
            for word in filter(None, attempt):
                if (choice := self.class_named(word)) is not None and self.class_field:
                    given[self.class_field.name] = choice
                elif word in ("melee", "missile") and "ranged" in flags:
                    given["ranged"] = word == "missile"
                elif word in flags and word != "bare":
                    given[flags[word]] = True
                elif word not in ("melee", "missile"):
                    break
            else:
                return given if said or words(title) else None
        return None

    def is_title(self, text: str) -> bool:
        """Whether text reads like "Exotic Weapons", whatever its other words are."""
        said = words(text)
        return 1 < len(said) <= 3 and said[-1] in TABLE_WORDS[self.table]

    def titled(self, title: str) -> dict[str, Any] | None:
        """What a line that is surely a section's title gives. A class that is free text takes any words."""
        given, class_ = self.section(title), self.class_field
        if given is not None or not class_ or class_.kind != "text":
            return given
        given, rest = {}, []
        for word in title.strip(":").split():
            flags = self.section(word)
            given |= flags or {}
            rest += [word.lower()] * (flags is None)
        return {**given, class_.name: " ".join(rest)}

    def class_named(self, word: str) -> Any:
        if not self.class_field or len(word) < 3:
            return None
        return cells.choice_in(self.class_field, word)
