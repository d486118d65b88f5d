"""A system made from written rules."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import product
from operator import attrgetter
from typing import Any

from tiltyard import names
from tiltyard.language import formulas, keywords
from tiltyard.language.checking.declarations import GEAR
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.models import FRESH, Models
from tiltyard.language.partial_evaluation import specialized
from tiltyard.language.program import (
    FOE,
    FOUGHT,
    ONE_ON_ONE,
    RESULT,
    Const,
    Program,
    reads,
    terms,
)
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import Remark, Source, WritingError
from tiltyard.language.running.cutting import Cuts
from tiltyard.language.running.hoisting import hoisted
from tiltyard.language.running.interpreter import Routine
from tiltyard.language.running.phases import Block
from tiltyard.language.specializing import KINDS, FactFinder, programs_for
from tiltyard.rules import Options, Referee, System
from tiltyard.rules.phases import Phase

NAME = "written"

Keeper = Callable[[str, Callable[[], Any]], Any]
"""Gives what a function makes of some rules, and may keep that under a name for the next process."""


def unkept(name: str, make: Callable[[], Any]) -> Any:
    return make()


@dataclass(frozen=True, kw_only=True, eq=False)
class WrittenSystem(System):
    checked: CheckedRules
    models: Models
    resting: Routine | None
    keeps: Keeper = unkept
    general: "WrittenSystem | None" = None
    """The system that it was specialized from, if it was."""

    def __post_init__(self) -> None:
        if not self.general and not self._facts.may_find_any:  # otherwise it is cut for each fight
            self.turn  # noqa: B018 (refuses a turn that is past the limits)

    def for_fight(
        self, options: Any, fighters: Sequence[Any], is_one_on_one: bool = True, is_one_turn: bool = False
    ) -> "WrittenSystem":
        if self.general:
            return self.general.for_fight(options, fighters, is_one_on_one, is_one_turn)
        facts = self._facts.of(options, fighters, is_one_on_one, is_one_turn)
        return _specialized(self, tuple(sorted(facts.items()))) if facts else self

    @cached_property
    def _facts(self) -> FactFinder:
        return FactFinder(self.checked)

    @cached_property
    def ordering(self) -> tuple[Phase, ...]:
        return self.general.ordering if self.general else super().ordering

    @property
    def warnings(self) -> list[Remark]:
        return self.checked.warnings

    @property
    def is_written(self) -> bool:
        return True

    @cached_property
    def gear(self) -> Mapping[str, Any]:
        declared = self.checked.declared
        return {name: self.models.gear[name] for name in declared.gear if name not in declared.records}

    @property
    def needs_field(self) -> bool:
        return self.checked.needs_field

    @property
    def has_choices(self) -> bool:
        return any(
            "choose" in line.kind for program in self.checked.blocks.values() for line in program.instructions
        )

    @property
    def tells_rests_apart(self) -> bool:
        lines = self.checked.blocks["rest"].instructions if "rest" in self.checked.blocks else ()
        return any(read.scope == "fight" for line in lines for read in line.reads())

    @property
    def health_track(self) -> str | None:
        """The track that health is, if it is just one."""
        formula = self.checked.declared.formulas.get("health")
        name = (
            formula.value.text.removeprefix("my.")
            if formula and isinstance(formula.value, syntax.Name)
            else None
        )
        return name if name in self.checked.tracks else None

    @property
    def lead(self) -> str | None:
        return "a" if syntax.A_FIRST in self.checked.declared.settings else None

    @cached_property
    def turn(self) -> tuple[Phase, ...]:
        return self._phases(self.turn_heading)

    @cached_property
    def opening(self) -> tuple[Phase, ...]:
        return self._phases("each round")

    @cached_property
    def round_end(self) -> tuple[Phase, ...]:
        return self._phases("end of round")

    def _phases(self, block: str) -> tuple[Phase, ...]:
        if self.needs_field or block not in self.checked.blocks:
            return ()
        program, source = self.checked.blocks[block], self.checked.source
        if ONE_ON_ONE in self.checked.keys_read:
            program = specialized(program, {ONE_ON_ONE: True})
        if not program.instructions and block == "end of round":  # nothing is left of it in this fight
            return ()
        cuts = self.keeps(block, lambda: Cuts(hoisted(program), source))
        return Block(cuts, self.models.condition, self.models.shared).phases

    def options_on_offer(self, fighters: Sequence[Any]) -> list[tuple[str, Any]]:
        """Each choice with each option that it might offer among these fighters.

        `int` stands for any number.
        """
        rows = [each for fighter in fighters for each in getattr(fighter, "(#row)").cells.values()]
        for worn in (
            getattr(each, f"({kind})") for each in fighters for kind in GEAR if kind in self.models.gear
        ):
            rows += [getattr(worn, "(#row)"), *getattr(worn, "(#row)").cells.values()]
        named = [
            each
            for cell in rows
            for each in (cell if isinstance(cell, tuple) else [cell])
            if isinstance(each, str)
        ]
        found = list[tuple[str, Any]]()
        for line in (line for program in self.checked.blocks.values() for line in program.instructions):
            if "choose" in line.kind and (type_ := line.offers):
                written = [
                    x.value for x in terms(line.value) if isinstance(x, Const) and isinstance(x.value, str)
                ]
                options: dict[str, Any] = {
                    "flag": [True, False],
                    "number": [int],
                    "fighter": [each.name for each in fighters],
                }
                found += [
                    (line.label, each)
                    for each in options.get(type_.kind) or type_.words or [*written, *named]
                ]
        return found

    @property
    def turn_heading(self) -> str:
        """The heading of the block that a fighter's turn runs."""
        return "exchange" if self.is_exchange else "turn"

    def picks_targets(self) -> bool:
        """Whether no line of a turn can use `foe` before one sets it, so that targeting plays no part."""
        if self.is_exchange:
            return False
        turn = self.checked.blocks["turn"]
        waiting, seen = [0], {len(turn.instructions)}
        while waiting:
            if (place := waiting.pop()) in seen:
                continue
            seen.add(place)
            line = turn.instructions[place]
            if (
                line.changes == FOE
                or getattr(line.value, "name", "") == "targets"
                or any(each.side == FOE and each.scope != "value" for each in line.reads())
            ):
                return False
            if not (line.target and line.target.scope == "fighter" and line.target.key == FOE):
                waiting += turn.following(place)
        return True

    def asks_who_fought(self) -> bool:
        lines = (line for block in self.checked.blocks.values() for line in block.instructions)
        return any((read.scope, read.name) == ("track", FOUGHT) for line in lines for read in line.reads())

    def shared_tracks_set_in_turns(self) -> list[str]:
        turn = self.checked.blocks[self.turn_heading]
        return [
            each.target.name for each in turn.instructions if each.target and each.target.scope == "shared"
        ]

    def unknown_keywords(self, table: str, rows: Mapping[str, Any]) -> Iterator[str]:
        """A warning for each keyword of some rows that the rules never mention."""
        asked = {each.partition(" ")[2] for each in self.checked.keywords.get(table, ())}
        columns = [
            name
            for name, each in self.checked.declared.columns.get(table, {}).items()
            if each.type.kind == "keywords"
        ]
        found: dict[str, list[str]] = {}
        for row, column in product(rows.values(), columns):
            for each in keywords.listed_in(getattr(row, f"({column})")):
                if not any(map(each.is_named, asked)):
                    found.setdefault(each.name, []).append(row.name)
        for name, owners in found.items():
            who = names.listed([*owners[:3], *[f"{len(owners) - 3} more"] * (len(owners) > 3)])
            meant = "".join(f' Did you mean "{each}"?' for each in names.near(name, asked, sure=True)[:1])
            yield f'The rules never mention the keyword "{name}", so it does nothing for {who}.{meant}'

    @property
    def is_exchange(self) -> bool:
        return "exchange" in self.checked.blocks

    @property
    def rolls_initiative(self) -> bool:
        return any(
            each.branches_out for each in self.checked.formulas.get("initiative", Program()).instructions
        )

    @property
    def initiative_needs_condition(self) -> bool:
        lines = self.checked.formulas["initiative"].instructions
        return any(each.scope == "track" for line in lines for each in reads(line.value))

    def shared_as_told(self, options: Any, shared: Any) -> dict[str, Any]:
        told = {name: self.models.routine(each) for name, each in self.checked.told.items()}
        return {
            **shared._asdict(),
            **{name: x.values(None, options, (), shared)[RESULT] for name, x in told.items()},
        }

    def rested(self, ref: Referee, fighter: Any, condition: Any) -> Any:
        if self.resting is None:
            return condition
        return type(condition)(
            map(self.resting.values(fighter, None, condition, ref=ref).get, self.resting.tracks)
        )


@lru_cache(maxsize=256)
def _specialized(system: WrittenSystem, facts: tuple[tuple[str, Any], ...]) -> WrittenSystem:
    def keeps(name: str, make: Callable[[], Any]) -> Any:
        """Lists of rows come in too many kinds to be worth keeping."""
        return make() if KINDS in dict(facts) else system.keeps(f"{name} {facts}", make)

    checked = system.checked.with_programs(keeps("blocks", lambda: programs_for(system.checked, dict(facts))))
    shared = system.shared if any(key.startswith("shared.") for key in checked.keys_read) else None
    out = system.out and formulas.out_of(checked, system.models)
    found = replace(system, checked=checked, shared=shared, out=out, keeps=keeps, general=system)
    if KINDS in dict(facts):
        try:
            found.turn  # noqa: B018
        except WritingError:  # the copies are past the limits, though the rules as written need not be
            return _specialized(system, tuple(each for each in facts if each[0] != KINDS))
    return found


@lru_cache(maxsize=32)
def written_system(text: str, first_line: int | None = None) -> WrittenSystem:
    """The system that a text describes, or a WritingError. It begins at `first_line` of its game file."""
    checked = CheckedRules(Source(re.sub(r"\r\n?", "\n", text), first_line))
    return system_of(checked, partial(written_system, text, first_line))


def system_of(
    checked: CheckedRules,
    again: Callable[[], WrittenSystem],
    more_options: type[Options] | None = None,
    **settings: Any,
) -> WrittenSystem:
    """`again` makes the same system in another process, and `settings` are further fields of it."""
    models, blocks = Models(checked, more_options), checked.blocks
    for table, model in {"fighter": models.fighter, "options": models.options, **models.gear}.items():
        model.__reduce__ = lambda row, table=table: (_blank, (again, table), copy(row).__getstate__())
    resting = models.routine(blocks["rest"]) if "rest" in blocks else None
    initiative, out = checked.declared.formulas.get("initiative"), formulas.out_of(checked, models)
    start = attrgetter(f"{FRESH}.start")
    return WrittenSystem(
        name=settings.pop("name", NAME),
        about=_opening_comment(checked.source.text),
        fighter=models.fighter,
        weapon=models.gear.get("weapon"),
        armor=models.gear.get("armor"),
        options=models.options,
        start=lambda fighter: start(fighter),
        shared=(lambda options: start(options)) if checked.shared else None,
        health=formulas.health_of(checked, models, out),
        health_name=checked.declared.wording.get("health") or formulas.health_name_of(checked),
        out_is_dead=syntax.OUT_IS_DEAD in checked.declared.settings,
        sheet=formulas.sheet_of(models.routine(checked.sheet)) if checked.sheet else None,
        uses=formulas.uses_of(models.routine(checked.uses)) if checked.uses else None,
        targeting=formulas.targeting_of(checked),
        wording=checked.declared.wording,
        out=out if checked.outs or checked.downs else None,
        initiative=formulas.initiative_of(models.routine(checked.formulas["initiative"]))
        if initiative
        else None,
        initiative_each_round=bool(initiative and initiative.each_round),
        checked=checked,
        models=models,
        resting=resting,
        **settings,
    )


def _blank(again: Callable[[], WrittenSystem], table: str) -> Any:
    """A row for pickle to fill in. Another process has to make the row's class again from the rules."""
    system = again()
    model = system.models.gear.get(table) or getattr(system, table)
    return model.__new__(model)


def _opening_comment(text: str) -> str:
    lines = re.match(r"\s*((?:[ \t]*#.*\n)*)", text)[1].splitlines()  # type: ignore[index]
    return " ".join("".join(filter(str.isprintable, line.strip(" \t#"))) for line in lines).strip()
