"""A monster's attacks as stat blocks print them, and the routine that its Multiattack makes of them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from tiltyard import dice, names
from tiltyard.spreadsheets.values.cells import Context, is_physical

DICE = r"\d{0,3}d[1-9]\d{0,2}(?: ?[-+] ?\d{1,4}(?!\d*d\d)){0,3}"
NO_KIND = r"(?:damage|dmg|plus|and|or|to|if|on|each|x|per)\b"
KIND = rf"(?: (?:points of |\((?=[a-z]+\)))?(?!{NO_KIND})"
KIND += r"(?P<kind>[a-z]+(?: (?:and|or) [a-z]+(?= damage)|/[a-z]{3,})?)\b)?"
KIND += "(?: damage| dmg)?"
FLAT = r"(?:(?<=hit: )|(?<=plus )|(?=\d+ (?:\w+ )?damage))\d{1,4}"
AMOUNT = rf"(?:\d+ ?\((?P<dice>{DICE})\)|(?P<bare>{DICE}|{FLAT}))"
DAMAGE = re.compile(rf"(?<![\w+/]){AMOUNT}{KIND}(?P<critical>(?:/(?:\d\d-20|x\d))*)", re.I)
RIDER = re.compile(
    rf",? ?(?:plus|\+|and(?= [^,.]{{0,40}} damage)) ?(?:an? )?(?:extra |additional )?{AMOUNT}{KIND}", re.I
)
RIDER_CONDITION = re.compile(r",? (?:if|on|when|while|against|vs|per|at|each|for|to|unless)\b", re.I)
REPEAT = re.compile(r"\)? \(?x ?(\d)\b\)?")
BONUS = r"(?P<bonus>[-+] ?\d\d?(?:/[-+]\d\d?){0,5})(?!\d)"
NAME = (
    r"(?:(?P<count>\d\d?|one|two|three|four) ?x? )?(?P<name>(?:\+\d )?(?:(?!or |and )[a-z][a-z'-]*+ ?){1,4})"
)
NAME += r"(?:(?:\(?x ?|\((?=\d\)))(?P<times>\d)\)? ?)?"
BETWEEN = r"(?:to hit|melee|ranged|touch|attack|vs\.? ac|damage|dmg|for|one \w++"
BETWEEN += r"|(?:reach|range) [\d/]++ ?+(?:ft|feet)?|\([a-z][^()]*\)|[ ,.:;/(-])*"
LEADS = [  # what may stand before an attack's damage
    re.compile(rf"(?:(?:melee|ranged)[a-z ]{{0,30}}:? ?)?{BONUS}(?:(?!hit:).){{0,200}}?\bhit: ?$", re.I),
    re.compile(rf"(?<![\w+/-])(?:{NAME}[:(, ]*)?{BONUS}{BETWEEN}$", re.I),
]
WITHOUT_BONUS = re.compile(rf"(?:^|(?<=[,;&/.] )|(?<=\band )|(?<=\bor )){NAME}[(: ]*$", re.I)  # 2 claws (1d4)
COUNTS = {"once": 1, "twice": 2, "thrice": 3, "pair": 2} | {
    word: at + 1
    for at, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"])
}
COUNT = rf"(?<![\w/-])(?:x(?=\d))?({'|'.join(COUNTS)}|\d\d?)x?\b"
COUNT += r"(?!/| ?(?:ft|feet|(?<!pair )of|targets?|creatures?)\b)"
TOTAL = re.compile(rf"{COUNT} (?:(?:melee|ranged|weapon|spell) ){{0,2}}(?:attacks?|times)\b")
VARIES = re.compile(r"\d*d\d|as many|number of|equal to|for (?:each|every)|\bper (?!turn|round)|\beach of\b")
ALTERNATIVE = re.compile(rf"\bor (?:\w+ ){{0,4}}{COUNT}")


class Attack(NamedTuple):
    name: str
    bonus: int | None
    damage: tuple[tuple[str, str], ...]
    """The dice and the kind of each part. The kind may be blank."""
    is_ranged: bool


Routine = list[Attack]
"""The attacks of one turn, with an attack that is repeated listed each time."""


def routines_in(text: str, title: str = "", *, need_bonus: bool = True) -> tuple[list[Routine], str]:
    """The attacks in a passage, and the rest of its text.

    Those that follow one another, as in "2 claws +9 (1d6+6) and bite +4 (1d6+3)", are one routine. An "or" or
    a period begins another.
    """
    routines: list[Routine] = []
    rest, done = [], 0
    for found in DAMAGE.finditer(text):
        start = max(done, found.start() - 300)
        leads = (
            each.search(text[start : found.start()])
            for each in [*LEADS, *([WITHOUT_BONUS] if not need_bonus else [])]
        )
        if found.start() < done or not (lead := next(filter(None, leads), None)):
            continue
        gap, said = text[done : start + lead.start()], lead.groupdict()
        if lead.re is WITHOUT_BONUS and not re.fullmatch(r"(?:\W|and|or)*", gap):
            continue  # without a bonus to hit, only a bare list of attacks is one
        damage, done = damage_at(text, found)
        if repeat := REPEAT.match(text, done):
            said["times"], done = repeat[1], repeat.end()
        is_ranged = "ranged" in lead[0].lower() and "melee" not in lead[0].lower()
        name = re.sub(r"(?i)^(?:melee|ranged) ", "", said.get("name") or "").strip()
        name = title if title and not routines else name or title
        if not routines or "name" not in said or re.search(r"\bor\b|[.;]", gap):
            routines.append([])
        for bonus in (said.get("bonus") or "").replace(" ", "").split("/"):
            attack = Attack(name, int(bonus) if bonus else None, damage, is_ranged)
            routines[-1] += [attack] * _number(said.get("times") or said.get("count") or "1")
        rest += [gap, found["critical"]]
    left = (
        re.sub(r"(?i)^(?:[ ,.;&/)]|(?:and|or) *$)+|\b(?:and|or) *$", "", each)
        for each in [*rest, text[done:]]
    )
    return list(filter(None, routines)), ". ".join(filter(None, left)) if routines else text


def damage_at(text: str, found: re.Match[str]) -> tuple[tuple[tuple[str, str], ...], int]:
    """The parts of "1d4+2 piercing plus 3d6 poison", and where they end. A part with a condition is left."""
    parts: list[tuple[str, str]] = []
    more: re.Match[str] | None = found
    while more and not (parts and RIDER_CONDITION.match(text, more.end())):
        rolled, kind, end = more["dice"] or more["bare"], (more["kind"] or "").lower(), more.end()
        is_one_sum = parts and not parts[-1][1] and (not kind or more[0].startswith("+") or is_physical(kind))
        if is_one_sum or (parts and parts[-1][1] == kind):
            rolled = f"{parts.pop()[0]}+{rolled}"
        elif len(parts) == 2:
            end = more.start()
            break
        parts.append((rolled.replace(" ", ""), kind))
        more = RIDER.match(text, end)
    return tuple((str(dice.parse(rolled)), kind) for rolled, kind in parts), end


def multiattack(sentence: str, attacks: Sequence[Attack]) -> tuple[Routine, bool]:
    """The routine that a sentence offers, melee before ranged, and whether that accounts for all its counts.

    The routine is empty if the sentence gives no fixed number.
    """
    text = sentence.lower()
    first = re.search(COUNT, text)
    other = ALTERNATIVE.search(text, first.end()) if first else None
    offers = [
        _routine(each, attacks)
        for each in ([text[: other.start()], text[other.start() + 3 :]] if other else [text])
    ]
    return min(offers, key=lambda each: bool(each[0] and each[0][0].is_ranged))


def _routine(text: str, attacks: Sequence[Attack]) -> tuple[Routine, bool]:
    """Each attack takes the count beside its name. If those miss the total, the first serves for all."""
    counted = re.findall(COUNT, text)
    if VARIES.search(text):
        return [], False
    total, named = TOTAL.search(text), _named(text, attacks)
    if total and len(named) == len(counted) == 1:
        return [named[0][1]] * _number(total[1]), True
    routine: Routine = []
    done = total.end() if total and named and total.end() <= named[0][0].start() else 0
    for found, attack in named:
        before = text[done : found.start()]
        after = re.match(
            rf"(?: attack)? \(?(?=once|twice|thrice|x ?\d|\w+ times)(?:x )?{COUNT}", text[found.end() :]
        )
        counts = [after[1]] if after else re.findall(COUNT, before)
        if not counts and re.search(r"\bor\b", before):  # "two attacks with its sword or its bow"
            return (routine[:1] * _number(total[1]) if total and len(routine) == 1 else routine), True
        routine += [attack] * _number(counts[-1] if counts else "1")
        done = found.end() + (after.end() if after else 0)
    count = total[1] if total else counted[0] if counted and not named else ""
    if not count or len(routine) == _number(count):
        return routine, not re.search(COUNT, text[done:])
    usual = min(attacks, key=lambda each: each.is_ranged != ("ranged" in text))
    return [routine[0] if routine else usual] * _number(count), not routine and len(counted) == 1


def _named(text: str, attacks: Sequence[Attack]) -> list[tuple[re.Match[str], Attack]]:
    """Each attack that a text names, in the order named. "Claws" names "Claw (bear form)"."""
    found: dict[int, tuple[re.Match[str], Attack]] = {}
    for attack in sorted(attacks, key=lambda each: -len(each.name)):
        said = re.findall(r"[^\W\d]+", re.sub(r"\(.*", "", attack.name.lower()))
        stems = [re.sub(r"(?:ves|fe|f|es|e|s)$", "", each) + r"(?:ves|fe|f|es|e|s)?" for each in said]
        spellings = (
            re.search(r"\b" + r"\W".join(each) + r"\b", text) for each in (stems, stems[-1:]) if each
        )
        if match := next(filter(None, spellings), None):
            found.setdefault(match.end(), (match, attack))
    return [found[at] for at in sorted(found)]


def _number(count: str) -> int:
    return COUNTS.get(count.lower()) or int(count)


def damage_values(damage: Sequence[tuple[str, str]], context: Context) -> dict[str, Any]:
    """The fields for some damage. Where the game has none for a second kind, its dice join the first."""
    (rolled, kind), *extra = damage
    if extra and "extra damage" not in context.roles:
        rolled = f"{rolled}+{extra[0][0]}"
    extra_dice, extra_kind = extra[0] if extra else (None, None)
    return context.by_role(
        {"damage": rolled, "damage type": kind, "extra damage": extra_dice, "extra kind": extra_kind}
    )


def values_of(routine: Routine, context: Context) -> dict[str, Any]:
    """The fields for a routine. Attacks unlike the first become actions, or else repeats of the first."""
    first, *others = dict.fromkeys(routine)
    actions: list[dict[str, Any]] = []
    for attack in [first, *others] if others and can_mix(context) else ():
        name = attack.name.capitalize() or "Attack"
        is_taken = names.match(name, [each["name"] for each in actions])
        action = {"name": f"{name} {len(actions) + 1}" if is_taken else name}
        actions.append(action | _action(attack, routine.count(attack)) if actions else action)
    count = routine.count(first) if actions else len(routine)
    said = {
        "to hit": first.bonus,
        "attacks": count,
        "ranged": first.is_ranged or None,
        "actions": actions or None,
    }
    return context.by_role(said) | damage_values(first.damage, context)


def can_mix(context: Context) -> bool:
    """Whether a fighter can make unlike attacks in one turn, by a list of actions such as `hitpoints` has."""
    record = context.fields[context.roles["actions"]].record if "actions" in context.roles else None
    return bool(
        record and {"timing", "attack", "damage", "extra_damage", "times"} <= record.model_fields.keys()
    )


def _action(attack: Attack, times: int) -> dict[str, Any]:
    parts = [each or None for part in attack.damage for each in part]
    action = {"timing": "with_above", "times": times if times > 1 else None, "attack": attack.bonus}
    action |= dict(zip(["damage", "kind", "extra_damage", "extra_kind"], parts, strict=False))
    return {
        key: each for key, each in (action | {"ranged": attack.is_ranged or None}).items() if each is not None
    }
