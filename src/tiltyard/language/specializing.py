"""Finding what holds throughout one fight, and the programs that are left of some rules when it does.

A *fact* is such a value: an option that is off, a list that is empty for every fighter, or a track with no
room to change. `partial_evaluation` puts them in, so that rules pay only for what a game uses.
"""

from collections.abc import Sequence
from typing import Any

from tiltyard.language.checking.rules import CheckedRules, Programs
from tiltyard.language.duels import for_two
from tiltyard.language.partial_evaluation import Facts, specialized
from tiltyard.language.program import BLANK, FOE, IT, MY, ONE_ON_ONE, PARTY_SIZE, ByWord, Const, Program
from tiltyard.language.running.evaluation import getter_of

KINDS = "#kinds"  # among the facts: for each kind of fighter, the pairs of its own


class FactFinder:
    """Finds the facts of a fight, among what some rules read.

    Numbers are left out, since they differ too often.
    """

    def __init__(self, checked: CheckedRules) -> None:
        columns, self._read = checked.declared.columns, checked.keys_read
        options = (
            name + BLANK * each.may_be_blank
            for name, each in columns["options"].items()
            if each.may_be_blank or each.type.kind in ("flag", "word")
        )
        self._options = [name for name in options if f"options.{name}" in self._read]
        unused: dict[str, Any] = {
            name + BLANK: True for name, x in columns["fighter"].items() if x.may_be_blank
        }
        unused |= {name: () for name, each in columns["fighter"].items() if each.type.kind == "group"}
        unused |= {name: False for name, each in columns["fighter"].items() if each.type.kind == "flag"}
        self._unused = {
            name: x for name, x in unused.items() if self._keys(name) and name not in checked.tracks
        }
        starts = (
            each for track in checked.tracks.values() for each in track[1:4] if isinstance(each, Program)
        )
        by_side = any(
            read.key == "facing" for each in starts for x in each.instructions for read in x.reads()
        )
        numbers = (name for name, each in checked.tracks.items() if each.type.kind == "number")
        self._tracks = [] if by_side else list(filter(self._keys, numbers))
        self._empty = [
            name
            for name, each in checked.tracks.items()
            if each.start.instructions[0].value == Const(ByWord())
        ]
        own, self._records = columns["fighter"], checked.declared.records
        lists = (name for name, x in own.items() if x.type.member and x.type.member.table in self._records)
        # A copy of the turn for each kind of fighter speeds up the machine, but only adds to the phases.
        self._lists = list(lists) if checked.needs_field else []
        self._own = [
            name
            for name in (
                *self._unused,
                *self._lists,
                *(name for name, x in own.items() if x.type.kind == "word"),
            )
            if f"{MY}.{name}" in self._read and name not in checked.tracks
        ]
        self._minds_sizes = checked.needs_field or ONE_ON_ONE in self._read
        self.may_find_any = bool(self._options or self._unused)

    def of(self, options: Any, fighters: Sequence[Any], is_one_on_one: bool, is_one_turn: bool) -> Facts:
        """With no fighters, only what holds for any. One turn does not repay a copy for each kind."""
        facts = {f"options.{name}": getter_of(name)(options) for name in self._options}
        for name, unused in self._unused.items() if fighters else ():
            if all(getter_of(name)(each) == unused for each in fighters):
                facts |= dict.fromkeys(self._keys(name), unused)
        for name in self._tracks if fighters else ():
            if not any(getter_of(f"{name} {end}")(each) for each in fighters for end in ("most", "least")):
                facts |= dict.fromkeys(self._keys(name), 0)
        for name in self._empty if fighters else ():
            if not any(each.start.get(name) for each in fighters):
                facts |= dict.fromkeys(self._keys(name), ByWord())  # unless `programs_for` finds it filled
        if not is_one_turn and any(getter_of(name)(each) for name in self._lists for each in fighters):
            facts |= {f"options.#{name}": getter_of(f"#{name}")(options) for name in self._records}
            kinds = (
                tuple((f"{MY}.{name}", getter_of(name)(each)) for name in self._own) for each in fighters
            )
            facts[KINDS] = tuple(dict.fromkeys(kinds))
        return facts | {ONE_ON_ONE: is_one_on_one} if self._minds_sizes else facts

    def _keys(self, name: str) -> frozenset[str]:
        return self._read & {f"{side}.{name}" for side in (MY, FOE, IT)}


def programs_for(checked: CheckedRules, facts: Facts) -> Programs:
    """The blocks and the endings of some rules, in a fight of which these facts hold."""
    facts = {**facts, PARTY_SIZE: 1} if facts.get(ONE_ON_ONE) else facts
    kinds = list(map(dict, facts.get(KINDS, ())))
    blocks = {name: specialized(x, facts, kinds * (name == "turn")) for name, x in checked.blocks.items()}
    changed = {x.target.name for each in blocks.values() for x in each.instructions if x.changes and x.target}
    held = {
        key: x for key, x in facts.items() if not (isinstance(x, ByWord) and key.partition(".")[2] in changed)
    }
    if len(held) < len(facts):
        return programs_for(checked, held)
    outs = [(specialized(each, facts), ending) for each, ending in checked.outs]
    downs = [specialized(each, facts) for each in checked.downs]
    possible = [each for each in outs if _may_hold(each[0])], list(filter(_may_hold, downs))
    found = Programs(blocks, *(possible if any(possible) else (outs, downs)))
    if (
        facts.get(ONE_ON_ONE)
        and (field := checked.with_programs(found)).needs_field
        and (two := for_two(field))
    ):
        duel = found._replace(
            blocks={name: specialized(each, facts) for name, each in two.items()}, is_duel=True
        )
        return found if checked.with_programs(duel).needs_field else duel
    return found


def _may_hold(test: Program) -> bool:
    return [each.value for each in test.instructions] != [Const(False)]
