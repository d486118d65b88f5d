"""The fields that a column's heading proposes, and those that a section's title gives."""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import Any

from tiltyard import names
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Line, Worksheet, text_of
from tiltyard.spreadsheets.values import cells, compounds, numbers
from tiltyard.spreadsheets.values.nested import has_parts

NAME, NOTE, IGNORE = "name", "note", "ignore"
# JSON objects that only gather keys
GROUPS = ("fields", "stats", "system", "data", "attributes", "profile", "combat", "offense", "defenses")
LAST = 100
DICE_PARTS = ("count", "sides", "bonus")
SCORE = "score"  # in place of a part: the column has scores such as 16, and the field their modifiers
LEVELS = ("level", "lvl", "cr", "challenge", "challengerating", "tier", "hd", "hitdice", "xp")  # as headings
COUNT_WORDS = {"count", "number", "num", "no", "n", "qty"}
MOST_HEADING = 80
BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
JOINED = re.compile(  # words that headings run together, as in DAMAGEDICECOUNT
    "damage|dmg|dice|die|multiplier|count|number|num|sides|size|type|bonus|attacks?|per|round|name|weapon",
    re.I,
)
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
FILLERS |= {"1", "main", "primary"}
SYNONYMS = [  # common to all games; a field declares its own with `also`
    {"damage", "dmg", "dam", "dice", "die", "schaden"},
    {"note", "remark", "comment", "description", "special", "property", "properties", "trait"},
    {"weight", "wt", "wgt", "gewicht"},
    {"class", "category", "size", "group"},
    {"kind", "damagetype", "dmgtype"},
    {"soak", "dr", "damagereduction", "protection"},
    {"attack", "atk", "att", "tohit", "attackbonus", "hitbonus"},
    {"defense", "def", "ac", "armorclass"},
    {"threat", "threatrange", "crit", "critical", "critrange", "criticalrange"},
    {"hitpoint", "hp", "health"},
    {"strength", "str"},
    {"constitution", "con"},
    {"dexterity", "dex"},
    {"agility", "agi"},
    {"cost", "price", "point", "pts"},
    {"twohanded", "2h", "2handed"},
]


class Match(IntEnum):
    """How surely a column is a field's."""

    LOOSE = 1  # by some words of its heading
    SYNONYM = 2
    OWN = 3  # by the field's own name
    CHOSEN = 4  # by the designer


@dataclass(frozen=True)
class Column:
    heading: str
    field: str | None
    """A field, NAME or IGNORE; or None if its cells are kept only as notes."""
    match: Match = Match.LOOSE
    order: int = 0
    """Its place among the field's synonyms. Of two columns, the one with the earlier synonym wins."""
    part: str = ""
    """Its entry in a field that is a table, as "Armor (torso)" has; or one of `DICE_PARTS`."""
    unit: str = ""
    sign: int = 1
    shift: int = 0
    """A figure is multiplied by `sign`, and then this is added."""
    less: str = ""
    """A field that its figures include, and that is taken off them."""
    offer: str = ""
    """Another `target` that the designer may have meant."""
    is_explained: bool = False
    """Whether the report already says why it gives no field."""

    @property
    def target(self) -> str | None:
        """What it gives, as the designer would write it: `soak`, `damage.sides` or `defense-10`."""
        if self.sign < 0:
            return f"{self.shift}-{self.field}"
        change = f"-{self.less}" if self.less else (f"{self.shift:+}" if self.shift else "")
        return self.field and self.field + (f".{self.part}" if self.part else "") + change


@lru_cache(maxsize=1 << 14)
def words(text: str) -> tuple[str, ...]:
    """A heading's words, singular and spelled one way. `damageDice` is two."""
    found = (names.key(word).replace("armour", "armor") for word in _split(text))
    return tuple(re.sub(r"(?<=\w\w[^us])s$", "", word.replace("defence", "defense")) for word in found)


def _split(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text))
    return [part for word in found for part in ([word] if JOINED.sub("", word) else JOINED.findall(word))]


def table_named(text: str) -> str | None:
    """The one table that a title speaks of."""
    said = set(words(text[:MOST_HEADING]))
    found = [table for table, spellings in TABLE_WORDS.items() if said & spellings]
    return found[0] if len(found) == 1 else None


class Headings:
    """The headings and section titles that one table answers to."""

    def __init__(self, table: str, fields: Mapping[str, Field]) -> None:
        self.table, self.fields = table, fields
        self.own_words = TABLE_WORDS.get(table) or set(words(table))
        self.class_field = next((field for field in fields.values() if field.is_class), None)
        self.chosen: Mapping[str, str] = {}
        self.spellings = self._spellings()
        self.known = {spelling: found[0][0] for spelling, found in self.spellings.items()}
        self.roles = {
            role: name
            for role, headings in compounds.ROLES.items()
            if (name := next(filter(None, (self._field_for(each) for each in headings)), None))
        }
        if "actions" in self.roles and not fields[self.roles["actions"]].record:
            del self.roles["actions"]  # it counts actions, and does not list them
        self._proposals: dict[str, list[Column]] = {}

    def is_named(self, text: str) -> bool:
        """Whether a title speaks of this table, and of no other."""
        if self.table in TABLE_WORDS:
            return table_named(text) == self.table
        return self.own_words <= set(words(text[:MOST_HEADING]))

    def with_chosen(self, chosen: Mapping[str, str]) -> "Headings":
        """These headings and the designer's own, which go by `names.key`."""
        headings = copy.copy(self)
        headings.chosen = chosen
        return headings

    def context(self, rows: cells.KnownRows, sheet: Worksheet) -> cells.Context:
        damage, bonus = (self.fields.get(self.roles.get(role, "")) for role in ("damage", "to hit"))
        has_lines = (
            self.table == "fighters" and damage and damage.kind == "dice" and bonus and not bonus.least
        )
        return cells.Context(self.fields, rows, sheet.has_decimal_commas, self.roles, True, bool(has_lines))

    def _spellings(self) -> dict[str, list[tuple[str, Match, int]]]:
        """The fields that each spelling can mean, the surest first."""
        shortest_last = sorted(self.fields, key=len, reverse=True)  # "attack" is not "attacks"
        known = {"".join(words(name)): [(name, Match.OWN, 0)] for name in shortest_last}
        for name, field in self.fields.items():
            for order, spelling in enumerate(field.also):
                known.setdefault("".join(words(spelling)), []).append((name, Match.SYNONYM, order))
        for group in SYNONYMS:
            spellings = {"".join(words(each)) for each in group}
            meant = {known[each][0][0] for each in spellings & known.keys()}
            for each in spellings - known.keys() if len(meant) == 1 else ():
                known[each] = [(min(meant), Match.SYNONYM, LAST)]
        return known

    def _field_for(self, heading: str) -> str | None:
        return next((each.field for each in self._spelled(heading, heading)), None)

    def column(self, heading: str) -> Column:
        """What a heading means, as far as can be told without its column's values."""
        if self.chosen and len(heading) <= MOST_HEADING and (field := self.chosen.get(names.key(heading))):
            return Column(heading, field, Match.CHOSEN)
        return self.proposed(heading)

    def proposed(self, heading: str) -> Column:
        return next(iter(self.proposals(heading)), Column(heading, None))

    def proposals(self, heading: str) -> list[Column]:
        """Each field that a heading could mean, the likeliest first."""
        if heading not in self._proposals:
            found: dict[str | None, Column] = {}
            for each in self._propose(heading) if len(heading) <= MOST_HEADING else ():
                found.setdefault(each.field, each)
            self._proposals[heading] = list(found.values())
        return self._proposals[heading]

    def _propose(self, heading: str) -> Iterator[Column]:
        said, own = words(heading), self.own_words
        if "".join(said) not in self.known:
            if said and set(said) <= NAME_WORDS | own:
                yield Column(heading, NAME, Match.OWN if set(said) & NAME_WORDS else Match.SYNONYM)
            elif self._is_name(heading) or heading.lower().endswith("fields.name"):
                yield Column(heading, NAME)
            elif part := self._part(heading):
                yield part
        if self._counts_attacks(heading) and not names.match(heading, [self.roles["attacks"]]):
            yield Column(heading, self.roles["attacks"], Match.SYNONYM)
        yield from self._spelled(heading, heading)
        defense = self.fields.get(self._field_for("armor class") or "")
        if names.key(heading) == "thac0" and "to hit" in self.roles and defense and defense.descends_from:
            yield Column(heading, self.roles["to hit"], Match.SYNONYM, sign=-1, shift=defense.descends_from)
        if names.key(heading) in ("atk", "att", "attacks"):  # its cells say which of the two it is
            yield from (Column(heading, self.roles[x]) for x in ("attacks", "to hit") if x in self.roles)
        units = [numbers.UNIT_OF[word] for word in said[1:] if word in numbers.UNIT_OF]
        unit, outside = units[-1] if units else "", BRACKETS.sub(" ", heading)
        if outside != heading:
            yield from self._spelled(heading, outside, Match.SYNONYM, unit)
        # "Armor Class Bonus" needs its table's word, and "Armor Bonus" may need its filler.
        for spare in FILLERS | own, FILLERS, own:
            yield from self._spelled(heading, self._core(outside, spare), Match.LOOSE, unit)
        outer, _, inner = heading.partition(".")  # a key inside a JSON object
        if re.fullmatch(r"\w+", outer) and inner[:1].isalpha():
            is_attack = self.table == "fighters" and outer.lower() in ("melee", "weapon", "strike")
            is_group = bool(self._field_for(outer) or outer.lower() in GROUPS)
            keys = ([f"attack.{inner}"] if is_attack else []) + ([inner] if is_group else [])
            found = (each for key in keys for each in self.proposals(key) if each.field != NAME)
            yield from (replace(each, heading=heading, match=Match.LOOSE) for each in found)
        for inside in BRACKETS.findall(heading) if not self._field_for(outside) else ():
            yield from self._spelled(heading, inside if len(inside) > 3 else "", Match.LOOSE)

    def _counts_attacks(self, heading: str) -> bool:
        """Whether a heading is like "attack.count", "# Att" or "Attacks per round"."""
        said = set(words(re.sub(r"(?i)#|(?=at[kt]s)", " no ", heading))) - {"of", "per", "a"}
        attacks = said & {"attack", "atk", "att"}
        counts = said & {*COUNT_WORDS, "time", "round", "turn", "rnd"}
        return "attacks" in self.roles and bool(attacks and counts) and said == attacks | counts

    def _spelled(self, heading: str, text: str, most: Match = Match.OWN, unit: str = "") -> Iterator[Column]:
        """The fields that `text`, which is all or part of a heading, is a spelling of."""
        spelling, key = "".join(words(text)), names.key(text)
        found = self.spellings.get(spelling) or self.spellings.get(key, [])
        if exact := names.match(text, self.fields):
            found = [(exact, Match.OWN, 0), *(each for each in found if each[1] != Match.OWN)]
        for name, match, order in found:
            if self.fields[name].kind != "integer" or key != f"{name}s":  # attacks are no attack bonus
                yield Column(heading, name, min(match, most), order + LAST * (text != heading), unit=unit)

    def _part(self, heading: str) -> Column | None:
        """The one part of a field that a heading names, as "Armor (torso)", "Bands 200" or "Spell 2" does."""
        said, spelled = words(heading), _split(heading)
        for listed in self.fields.values():
            own = {"".join(words(each)) for each in (listed.name, *listed.also)}
            for part in listed.default if has_parts(listed) else ():
                rest = "".join(word for word in said if word not in words(part))
                is_only = sum(has_parts(each) and part in each.default for each in self.fields.values()) == 1
                if set(words(part)) <= set(said) and (rest in own or (not rest and is_only)):
                    return Column(heading, listed.name, Match.SYNONYM, part=part)
            is_numbered = "".join(said[-1:]).isdigit() and "".join(said[:-1]) in own
            if listed.kind == "list" and listed.table and is_numbered:
                return Column(heading, listed.name, Match.SYNONYM, part=said[-1])
        for name, at in (said[:-1], -1), (said[1:], 0):
            field = self.known.get("".join(name))
            if field and self.fields[field].kind == "table" and not has_parts(self.fields[field]):
                is_whole = said[at] in FILLERS | NAME_WORDS | {"type", "worn"}
                return (
                    Column(heading, field)
                    if is_whole
                    else Column(heading, field, Match.SYNONYM, part=spelled[at].lower())
                )
        return None

    def _core(self, heading: str, spare: set[str]) -> str:
        """The words that matter in "Base Damage", "Weight in stones", "Damage Die" or "Weight2"."""
        typed = _split(re.sub(r"(?<=[a-z]{3})[\d\u00b2\u00b3\u00b9]$", "", heading.strip()))
        spare = spare | (numbers.UNIT_OF.keys() - self.known.keys())
        core = [word for word in typed if spare.isdisjoint(words(word))]
        meant = {self.known.get("".join(words(word))) for word in core}
        return core[0] if len(meant) == 1 and None not in meant else " ".join(core)

    def _is_name(self, heading: str) -> bool:
        """Whether a heading is a section's title, such as "Light Weapons", or says "Type of Weapon"."""
        said = set(words(heading))
        if not said & self.own_words:
            return False
        rest = said - self.own_words - {"of", "type", "melee", "missile"}
        return not rest or bool(self.section(heading) or self.section(BRACKETS.sub(" ", heading)))

    def field_of(self, column: Column | None) -> Field | None:
        return self.fields.get(column.field or "") if column else None

    def columns(self, line: Line) -> dict[int, Column]:
        return {x: self.column(text_of(cell)) for x, cell in line.cells.items()}

    def section(self, title: str) -> dict[str, Any] | None:
        """The fields that a title such as "Light Ranged Weapons" gives, or None if some word is unknown."""
        given: dict[str, Any] = {}
        said = [word for word in words(title) if word not in self.own_words | {"class", "table"}]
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
        return 1 < len(said) <= 3 and said[-1] in self.own_words

    def titled(self, title: str) -> dict[str, Any] | None:
        """What a line that is surely a section's title gives. A class that is free text takes any words."""
        given, class_ = self.section(title), self.class_field
        if given is not None or not class_ or class_.kind != "text":
            return given
        given, rest = {}, []
        for word in title.strip(":").split():
            flags = self.section(word)
            given |= flags or {}
            rest += [word.lower()] if flags is None else []
        return {**given, class_.name: " ".join(rest)}

    def class_named(self, word: str) -> Any:
        if not self.class_field or len(word) < 3:
            return None
        return cells.choice_in(self.class_field, word)
