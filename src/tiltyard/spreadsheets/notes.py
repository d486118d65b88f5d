"""Reading the words in a row. Each phrase either sets fields, or is listed as not used."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard.spreadsheets.layout.headings import NOTE, words
from tiltyard.spreadsheets.values import attacks, cells, compounds, prose
from tiltyard.spreadsheets.values.attacks import Routine
from tiltyard.spreadsheets.values.keywords import Keywords
from tiltyard.spreadsheets.values.prose import Passage

KEYWORD_HEADINGS = {"keyword", "property", "propertie", "trait", "tag", "ability", "abilitie", "quality"}
KEYWORD_HEADINGS |= {"qualitie", "rule", "special", "feature"}
NOTES_HEADINGS = {*KEYWORD_HEADINGS, "note", "description", "desc", "effect", "text", "action", "reaction"}
CLASS_HEADINGS = {"type", "category", "class", "group"}
ATTACK_HEADINGS = {"attack", "atk", "att", "damage", "dmg", "dam", "melee", "weapon", "routine"}
COMBAT = re.compile(
    r"\b(?:actions?|attacks?|atks?|att|hits?|wounds?|damage|dmg|sav(?:es?|ing)|dc|ac|ap|hp|armou?r class|"
    r"crit\w*|thac0|shots?|strikes?|blows?|swings?|toughness|defen[cs]e|parry|dodge|"
    r"regen\w*|heal\w*|resist\w*|immun\w*|vulnerab\w*)\b",
    re.IGNORECASE,
)
# The headings of a wargame's figures.
PROFILE = {"a", "s", "t", "w", "d", "ws", "bs", "sv", "str", "strength"}
RULE = re.compile(
    r"\bre[- ]?roll|\bauto\w*[- ]?(?:hit|wound)|\b(?:(?:dis)?advantage|hit roll|to hit|to wound)\b|"
    r"\bmiss(?:es)?\b|(?<![\w/])[-+]\d|\d\+",
    re.I,
)
DISTANCE = re.compile(r"[\d/]+ ?(?:ft|feet)\b|(?<=range )[\d/]+", re.IGNORECASE)
SELDOM = re.compile(r"legendary|reaction|bonus|lair|recharge|/day", re.IGNORECASE)  # so no main attack
SEVERAL = re.compile(r"multi-?attack|\bextra attack", re.IGNORECASE)
COUNTED = re.compile(
    rf"(?:(?!one |1 ){attacks.COUNT}|extra|additional|second) (?:\w+ ){{0,2}}attacks?\b"
    r"|\battacks (?:twice|\w+ times)",
    re.I,
)


class Weight(IntEnum):
    """How likely it is that a phrase was meant to count in a fight."""

    KEYWORD = 0
    OTHER_ATTACK = 1
    FIGURE = 2
    DICE = 3
    ATTACKS = 4


class Text(NamedTuple):
    """A cell, or a part of one, that holds words in place of a field's value."""

    x: int
    heading: str
    text: str
    is_notes: bool = True
    """False in a column of one thing, such as Speed or Saving Throws."""


class Unused(NamedTuple):
    source: Text
    title: str
    """The trait or action that it belongs to, if any."""
    phrase: str
    weight: Weight
    field: str = ""
    """A field that it speaks of."""
    is_partly_read: bool = False


class NoteReader:
    """Reads one row's texts. `given` has the values of its other cells, which count before any text."""

    def __init__(
        self, texts: Sequence[Text], given: Mapping[str, Any], keywords: Keywords, context: cells.Context
    ) -> None:
        self.given, self.keywords, self.context = given, keywords, context
        self.values: dict[str, tuple[Any, int]] = {}
        """Each field's value, and the column that gave it."""
        self.unused: list[Unused] = []
        passages = [(text, each) for text in texts for each in prose.passages(text.text)]
        for text, passage in self._read_attacks(passages) if context.has_attack_lines else passages:
            self._read_phrases(text, passage)

    def _set(self, values: Mapping[str, Any], x: int) -> None:
        self.values = {name: (value, x) for name, value in values.items()} | self.values

    def _read_attacks(self, passages: Sequence[tuple[Text, Passage]]) -> list[tuple[Text, Passage]]:
        """Set the fields of the row's main routine, and return what is left of each passage."""
        offered: list[tuple[Text, Routine]] = []
        left = []
        for text, (title, body) in passages:
            is_several, need_bonus = bool(SEVERAL.search(title)), not is_about_attacks(text.heading)
            found, rest = attacks.routines_in(body, "" if is_several else title, need_bonus=need_bonus)
            offered += [(text, routine) for routine in found]
            if rest or is_several or not found:
                left.append((text, Passage(title, rest)))
        if not offered:  # then columns give the attack, and a Multiattack says only how often
            if "attacks" in self.context.roles and self.context.roles["damage"] in self.given:
                at, routine = self._multiattack(left, [attacks.Attack("", None, (), False)])
                self._set(self.context.by_role({"attacks": len(routine)}) if routine else {}, at)
            return left
        source, routine = min(
            offered,
            key=lambda x: (
                bool(SELDOM.search(f"{x[0].heading} {x[1][0].name}")),
                x[1][0].is_ranged,
                -len(x[1]),
            ),
        )
        every = list(dict.fromkeys(attack for _, each in offered for attack in each))
        routine = self._multiattack(left, every)[1] or routine
        used = {(each.bonus, each.damage) for each in self._take(routine, source.x)}
        for text, each in offered:
            for attack in dict.fromkeys(x for x in each if (x.bonus, x.damage) not in used):
                weight = Weight.ATTACKS if attack in routine else Weight.OTHER_ATTACK
                said = f"{attack.name} {' + '.join(dice for dice, _ in attack.damage)}".strip()
                self.unused.append(Unused(text, attack.name, said, weight))
        return left

    def _multiattack(
        self, left: list[tuple[Text, Passage]], every: Sequence[attacks.Attack]
    ) -> tuple[int, Routine]:
        """The column and routine of the first sentence that counts attacks, which is taken from `left`."""
        for at, (text, (title, body)) in enumerate(left):
            listed = prose.sentences(body) or [title]
            for sentence in listed:
                has_condition = bool(prose.CONDITION.search(sentence))
                is_plain = not title and COUNTED.search(sentence) and not has_condition
                if not (is_plain or SEVERAL.search(f"{text.heading} {title} {sentence}")):
                    continue
                routine, is_whole = attacks.multiattack(sentence, every)
                if len(routine) > 1:
                    unread = [x for x in listed if re.search(r"(?i)\d|attack", x) and x != sentence]
                    unread = ([sentence] if has_condition or not is_whole else []) + unread
                    others = [] if title else [x for x in listed if x != sentence]
                    left[at : at + 1] = [(text, Passage("", ". ".join(others)))] if others else []
                    self.unused += [
                        Unused(text, title, x, Weight.ATTACKS, "", True)
                        for x in unread[:1]
                        if x not in others
                    ]
                    return text.x, routine
        return -1, []

    def _take(self, routine: Routine, x: int) -> Routine:
        """Set a routine's fields, as far as the row's own cells allow. Returns the attacks that count."""
        roles, first = self.context.roles, routine[0]
        count, damage = (self.given.get(roles.get(role, "")) for role in ("attacks", "damage"))
        if damage is not None and str(damage) != first.damage[0][0]:
            values = attacks.values_of([first] * len(routine), self.context)
            self._set({name: each for name, each in values.items() if name != roles.get("extra damage")}, x)
            return []
        if count not in (None, len(routine)) or not attacks.can_mix(self.context):
            routine = [first] * len(routine)
        self._set(attacks.values_of(routine, self.context), x)
        return routine

    def _read_phrases(self, text: Text, passage: Passage) -> None:
        said, (title, body) = set(words(text.heading)), passage
        is_headed = bool(said & KEYWORD_HEADINGS or re.match(r"\[[^{]", text.text))
        if said & CLASS_HEADINGS:
            self._set(self.keywords.in_class(text.text), text.x)
        phrases = list(prose.phrases(body))
        if title and self._understands(f"{title} {body}", text, is_headed):
            return
        # "Regeneration. The troll heals 6 hit points each round" gives its title the figure.
        figure = re.search(r"(?<![\w+])(?<![-+] )\d+ (?:hit points|hp)\b", body[:200], re.IGNORECASE)
        is_read = bool(title) and self._understands(f"{title} {figure[0] if figure else ''}", text, is_headed)
        left = [part for each in phrases for part in self._not_understood(each, text, is_headed)]
        if is_read and figure:
            conditions = [each for each in left if prose.CONDITION.search(each)]
            self.unused += [Unused(text, title, each, Weight.FIGURE, "", True) for each in conditions[:1]]
            return
        if title and not is_read and (left or not phrases):
            left.append(title)
        unused = [found for each in left if (found := self._unused(text, title, each, is_headed))]
        # A trait is one cause, shown by its weightiest phrase, or by its name if none looks like a figure.
        weightiest = max(
            unused,
            key=lambda x: (x.weight, (x.phrase == title) == (x.weight == Weight.KEYWORD)),
            default=None,
        )
        self.unused += [weightiest] if title and weightiest else unused

    def _not_understood(self, phrase: str, text: Text, is_headed: bool) -> Iterator[str]:
        """The part of a phrase that sets nothing: all of it, or an aside in brackets after a keyword."""
        if self._understands(phrase, text, is_headed):
            return
        both = re.fullmatch(r"([^()]+)\(([^()]+)\)", phrase)
        if not both or prose.CONDITION.search(phrase) or prose.OPENER.match(phrase):
            yield phrase
        elif self._understands(both[1], text, is_headed):
            yield both[2]
        elif (
            len(both[1].split()) > 2
            or len(both[2].split()) < 3
            or not self._understands(both[2], text, is_headed)
        ):
            yield phrase

    def _understands(self, phrase: str, text: Text, is_headed: bool) -> bool:
        """Whether a phrase sets fields. One that only contradicts the row's own cells does not."""
        values = self.keywords.read(phrase, self.given, is_headed=is_headed) if len(phrase) < 300 else {}
        self._set(values, text.x)
        return any(self.given.get(name) in (None, value) for name, value in values.items())

    def _unused(self, text: Text, title: str, phrase: str, is_headed: bool) -> Unused | None:
        """None for words that do not look like a rule."""
        heading, field = words(text.heading), self._field_named(phrase)
        is_class = not CLASS_HEADINGS.isdisjoint(heading) and not self.context.has_attack_lines
        is_listed = is_headed or (is_class and not text.text.startswith(phrase))
        has_figure = re.search(r"\d\b", DISTANCE.sub("", phrase)) and (
            is_headed
            or is_class
            or (text.heading.lower() in PROFILE and "models" in self.context.fields)
            or COMBAT.search(" ".join([*heading, phrase]))
        )
        is_rule = (field or RULE.search(phrase)) and (text.is_notes or title or re.fullmatch(r"\d\+", phrase))
        keyed = self.keywords.field_in(phrase)
        is_missed = keyed and keyed not in self.given and keyed not in self.values
        if SEVERAL.search(f"{text.heading} {title} {phrase}") or COUNTED.search(phrase):
            weight = Weight.ATTACKS
        elif compounds.has_dice(phrase):
            weight = Weight.DICE
        elif has_figure or is_rule or is_missed or (is_headed and COMBAT.search(phrase)):
            weight = Weight.FIGURE
        elif is_listed and re.search(r"\w", phrase):
            weight = Weight.KEYWORD
        else:
            return None
        return Unused(text, title, phrase, weight, field)

    def _field_named(self, phrase: str) -> str:
        """The field, still at its default, that a short phrase names, or names one of the choices of."""
        said, fields = words(phrase[:200]), self.context.fields
        for name in sorted(fields, key=len, reverse=True) if len(said) < 8 and ":" not in phrase else ():
            own = fields[name]
            is_chosen = (
                len(said) == 1 and not own.is_class and len(said[0]) > 3 and cells.choice_in(own, said[0])
            )
            if own.in_fights and name != NOTE and (is_chosen or _stems(name) in _stems(phrase)):
                return "" if name in self.given or name in self.values or own.table or own.record else name
        return ""


def is_about_attacks(heading: str) -> bool:
    """Whether a column is headed as one of attacks, so that "2 claws (1d4)" in it is one."""
    said = set(words(heading))
    return bool(said & ATTACK_HEADINGS) and not said & KEYWORD_HEADINGS


def holds_attack(heading: str, text: str, context: cells.Context) -> bool:
    """Whether a cell is a monster's attack line, and so no single figure."""
    if not context.has_attack_lines:
        return False
    found = (
        attacks.routines_in(body, need_bonus=not is_about_attacks(heading))[0]
        for _, body in prose.passages(text)
    )
    return any(found) or bool(SEVERAL.search(heading) and COUNTED.search(text))


@lru_cache(maxsize=1024)
def _stems(text: str) -> str:
    return f" {' '.join(words(text))} "
