"""One fight on the machine, told blow by blow. It follows from a seed and the players' answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tiltyard import names, progress
from tiltyard.errors import LimitError
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.job import Note
from tiltyard.fights.machine.outlook import Outlook, shape
from tiltyard.fights.running.narrator import Event, Said, Told
from tiltyard.fights.running.players import Outcome, Players, Question
from tiltyard.language.program import FIGHTER, Instruction, Pile, Type
from tiltyard.language.running.interpreter import CHANCES, FAULTS, placed
from tiltyard.language.running.rolls import Pick
from tiltyard.language.running.watcher import is_uneventful
from tiltyard.rules.chances import spell

OUTCOMES: tuple[Outcome, ...] = ("win", "lose", "draw", "cut_off")
MOST_TURNS = 20_000  # told
MOST_PLACES = 40  # drawn


class Narrator:
    def __init__(
        self, outlook: Outlook, players: Players, called: Sequence[str], with_chances: bool = True
    ) -> None:
        """`called` has a name for each fighter."""
        self.outlook, self.players, self.called, self._with_chances = outlook, players, called, with_chances
        self.assembly = outlook.assembly
        self.layout, self.host, self.machine = (
            self.assembly.layout,
            self.assembly.host,
            self.assembly.machine(k.WATCHED),
        )
        self.memory, self.round = self.machine.memory, 0
        self.turns: list[Told] = []
        self.chances: list[float | None] = []  # at the start, and after each turn
        self.shared: list[str] = []  # likewise
        self._lines: list[str] = []
        self._events: list[Event] = []
        self._actor = self._foe = self.layout.fighters[0]
        self._before, self._prefix = self.memory.copy(), ""
        self._picks_own = len(self.layout.fighters) > 2 and self.layout.system.picks_targets()
        self._picked = 0  # the last fighter that this turn chose, or drew at random

    def run(self, rounds: int) -> Outcome:
        """Raises the players' WaitingError at a question that they have not answered."""
        self._take_stock()
        try:
            while (stop := k.advance(self.machine)) != k.END:
                note = self.assembly.upkeep.notes[self._operand(0)] if stop == k.NOTE else None
                if note and note.kind == "round" and self.round == rounds:
                    return "cut_off"
                if stop in (k.ASK, k.FAULT):
                    self.machine = self.host.served(self.machine, stop)
                elif note:
                    self._hear(note, *self.memory[list(note.values)].tolist())
                else:
                    k.answer(self.machine, self._outcome(stop))
        except BaseException:
            self.turns.append(
                Told(
                    max(1, self.round),
                    self.name(self._actor),
                    self.name(self._foe or self._actor),
                    tuple(self._lines),
                )
            )
            raise
        return OUTCOMES[int(self.memory[k.CAUSE])]

    def name(self, fighter: int) -> str:
        return self.called[int(self.memory[fighter + f.NUMBER])]

    def in_words(self, fighter: int) -> str:
        """Its health, and whatever else has happened to it."""
        start = self.layout.fresh[self.memory[fighter + f.UNIT]].start
        tracks = self.layout.checked.tracks.items()
        now = type(start)(
            first
            if track.is_for_each_foe
            else self._track(fighter + self.layout.offsets["track", name], track.type)
            for (name, track), first in zip(tracks, start, strict=True)
        )
        return self.layout.field.entrants[int(self.memory[fighter + f.NUMBER])].in_words(now, start)

    # What the machine stops for

    def _operand(self, place: int, ahead: int = 0) -> int:
        return int(self.machine.code[self.memory[k.PC] + ahead * k.WIDTH + 1 + place])

    def _outcome(self, stop: int) -> int:
        if stop == k.PICK:  # a toss, or a random target
            return self.players.hand.face(range(self.memory[self._operand(1)]))
        if stop == k.MARK:
            return 0
        mixes, (_, columns) = self.outlook.mixes(self.machine), shape(self.machine)
        # The computer's dice are thrown first, so that no pick of a player's can change what it picks.
        picks = [self.players.drawn(each) for each in mixes]
        for number in range(1 + (stop == k.SECRET)):
            if self.memory[self._operand(2, number)] + 1 in self.players.sides and len(mixes[number]) > 1:
                picks[number] = self._asked(number, mixes, picks[number])
        return picks[0] * columns + picks[1]

    def _asked(self, number: int, mixes: tuple[Any, Any], otherwise: int) -> int:
        """A player's pick. The foe's in a secret choice is not told, and hints are against its mix."""
        line = self.assembly.upkeep.choices[self.memory[k.PC] // k.WIDTH + number].line
        listed, side = self._operand(1, number), self.memory[self._operand(2, number)]
        options = [spell(self._value(each, line.offers)) for each in self._items(listed)]

        def question() -> Question:
            scores = self.outlook.scores(self.machine)
            table = np.zeros((0, 0)) if scores is None else scores.reshape(shape(self.machine))
            hints = () if scores is None else (table @ mixes[1] if number == 0 else mixes[0] @ table).tolist()
            by_option = dict(zip(options, (1 - each if side else each for each in hints), strict=False))
            shares = {each: float(mixes[number][np.array(options) == each].sum()) for each in options}
            prompt = f"{self._chooser(side)}, choose {names.words(line.label)}"
            mix = tuple(shares.values()) if max(shares.values()) < 1 - 1e-9 else ()
            return Question(
                "choice",
                line.label,
                prompt,
                tuple(shares),
                tuple(by_option.values()),
                max(shares, key=shares.__getitem__),
                mix=mix,
            )

        answer = self.players.choose(line.label, list(dict.fromkeys(options)), question)
        return otherwise if answer is None else options.index(answer)

    def _chooser(self, side: int) -> str:
        own = [
            each
            for each in (self._actor, 0 if self._picks_own and not self._picked else self._foe)
            if each and self.memory[each + f.SIDE] == self.layout.sides[side]
        ]
        return self.name(own[0]) if own else self.layout.field.names[side]

    def _hear(self, note: Note, *values: int) -> None:
        if note.kind == "chance":
            self._roll(note, values)
            return
        if note.kind == "round":
            self.round += 1
        elif note.kind == "turn":
            (self._actor, self._foe), self._picked = values, 0
        elif note.kind == "toss" and not self.layout.system.initiative:
            self._say(f"{self.layout.field.names[values[0]]} wins the toss and goes first")
        elif note.kind == "initiative":
            if values[1:] and not self._has_said_initiative(values[1]):
                self._say(f"initiative: {values[1]}")
            self._prefix = f"{self.name(values[0])}, " * (not values[1:])
        elif note.kind == "wears off":
            self._say(f"{self._cell(values[0])[0]} wears off")
        elif note.line:
            self._tell(note, note.line, values)
        k.answer(self.machine, 0)
        if note.kind == "done":
            self._end_turn(self._picked if self._picks_own else values[0])

    def _has_said_initiative(self, value: int) -> bool:
        """It has, if the whole of it was one roll."""
        return (
            bool(self._lines)
            and self._lines[-1].startswith(self._prefix)
            and f": {value}, from " in self._lines[-1]
        )

    def _roll(self, note: Note, values: Sequence[int]) -> None:
        line, target = note.line, note.values[0]
        assert line and note.past
        try:
            if note.arguments:
                chance = CHANCES[line.kind](*note.arguments(values[1:]))
                result, how = self.players.roll(line.label, chance)
            else:
                items = {spell(self._value(each, line.offers)): each for each in self._items(note.values[1])}
                among = [spell(self._value(each, line.offers)) for each in self._items(note.values[1])]
                chosen, how = self.players.roll(line.label, Pick(among, line.value.arguments[1].value))  # type: ignore[union-attr]
                result = items[chosen]
                self._picked = result if line.offers == FIGHTER else self._picked
        except FAULTS as error:
            raise placed(error, line, self.host.source) from None
        cells = [len(result), *result] if isinstance(result, tuple) else [result]
        self.memory[target : target + len(cells)], self.memory[k.PC] = cells, k.WIDTH * note.past.place
        self._say(
            f"{names.words(line.label)}: {spell(result) if note.arguments else chosen}, from {how}", line
        )
        if note.program and line.target and line.target.key in note.program.labels:
            self._record(line, result if note.arguments else chosen)

    # Sentences

    def _say(self, text: str, line: Instruction | None = None) -> None:
        self._lines.append(Said(self._prefix + text, self.host.source.line(line.at) if line else 0))

    def _record(self, line: Instruction, value: Any = None, before: Any = None) -> None:
        self._events.append(Event(self.host.source.line(line.at), value, before))

    def _tell(self, note: Note, line: Instruction, values: Sequence[int]) -> None:
        assert note.program
        if note.kind == "chose":
            chosen = self._value(values[0], line.offers)
            self._record(line, chosen)
            self._foe = values[0] if line.target and line.target.scope == "fighter" else self._foe
            if values[1] > 1:
                self._say(
                    f"{names.words(line.label)}: {self._chooser(values[2])} chooses {spell(chosen)}", line
                )
            self._picked = values[0] if line.offers == FIGHTER else self._picked
        elif line.kind == "say":
            self._say(self.host.decoded(values[0]) or line.label, line)
            self._record(line)
        elif line.kind == "test":
            self._record(line, bool(values[0]))
            compared = (
                " ({} against {})".format(*(spell(self.host.decoded(each)) for each in values[1:]))
                if values[1:]
                else ""
            )
            told = f"{line.label}: {spell(bool(values[0]))}{compared}"
            if [told] != self._lines[-1:] and not note.program.is_brief:
                self._say(told, line)
        elif line.target and line.target.scope in ("value", "fighter"):
            type_ = note.program.types[line.target.key]
            now = self._track(note.values[0], type_)
            self._record(line, now)
            if not (note.program.is_brief and is_uneventful(now)):
                self._say(
                    f"{names.words(note.program.labels[line.target.key])}: {spell(now) or 'none'}", line
                )
        else:
            called, type_ = self._cell(values[0])
            held, now = self._track(values[0], type_), self._track(note.values[1], type_)
            self._record(line, now, held)
            before, now = spell(held), spell(now)
            change = f"stays at {now}" if before == now else f"goes from {before} to {now}"
            if not note.program.is_brief:
                self._say(f"{called} {change}", line)

    def _items(self, listed: int) -> list[int]:
        return self.memory[listed + 1 : listed + 1 + self.memory[listed]].tolist()  # type: ignore[no-any-return]

    def _value(self, number: int, type_: Type | None) -> Any:
        kind = type_.kind if type_ else ""
        return (
            bool(number)
            if kind == "flag"
            else self.name(number)
            if kind == "fighter"
            else self.host.decoded(number)
        )

    def _track(self, address: int, type_: Type) -> Any:
        """What is at an address, which may be a list."""
        if type_.kind not in ("faces", "passes", "group", "pile"):
            return self._value(int(self.memory[address]), type_)
        member = Type("flag") if type_.kind == "passes" else type_.member
        return (Pile if type_.kind == "pile" else tuple)(
            self._value(each, member) for each in self._items(address)
        )

    def _cell(self, cell: int) -> tuple[str, Type]:
        """What the track at an address is called, and its type."""
        layout, checked = self.layout, self.layout.checked
        owners = [
            (each, "side", checked.sides, f"{name}'s ")
            for each, name in zip(layout.sides, layout.field.names, strict=True)
        ]
        owners += [(layout.shared, "shared", checked.shared, "")]
        owners += (
            [(fighter, "track", checked.tracks, f"{self.name(fighter)}'s ")]
            if (fighter := layout.fighter_at(cell))
            else []
        )
        record, scope, tracks, whose = max(
            (each for each in owners if each[0] <= cell and each[2]), key=lambda each: each[0]
        )
        name = max(
            (each for each in tracks if record + layout.offsets[scope, each] <= cell),
            key=lambda each: layout.offsets[scope, each],
        )
        foe = (
            f" against {self.called[cell - record - layout.offsets[scope, name]]}"
            if tracks[name].is_for_each_foe
            else ""
        )
        return f"{whose}{names.words(name)}{foe}", tracks[name].type

    def _end_turn(self, foe: int) -> None:
        """Its target is its foe, unless it changed only someone else."""
        offsets = [f.STATE, *self.layout.track_cells("track")]
        records = np.array(self.layout.fighters)
        changed = records[
            (self.memory[records[:, None] + offsets] != self._before[records[:, None] + offsets]).any(axis=1)
        ].tolist()
        others = [each for each in changed if each != self._actor]
        is_idle = self.memory[self._actor + f.STATE] == f.DOWN or not foe
        target = others[0] if others and foe not in others else self._actor if is_idle else foe
        after, before = [f"{self.name(each)}: {self.in_words(each)}" for each in changed], self.shared[-1]
        self._before = self.memory.copy()
        if self._lines or changed:
            self._take_stock()
            moved = [each for each in self.shared[-1].split("; ") if each not in before.split("; ")]
            self.turns.append(
                Told(
                    self.round,
                    self.name(self._actor),
                    self.name(target),
                    tuple(self._lines),
                    (*after, *moved),
                    tuple(self._events),
                )
            )
        self._lines, self._events = [], []
        progress.checkpoint()
        if len(self.turns) > MOST_TURNS:
            raise LimitError(
                f"this battle is past the limit of {MOST_TURNS:,} turns to tell. Lower its rounds."
            )

    def _take_stock(self) -> None:
        layout, checked = self.layout, self.layout.checked
        cells = [layout.shared + layout.offsets["shared", name] for name in checked.shared]
        cells += [side + layout.offsets["side", name] for side in layout.sides for name in checked.sides]
        held = [
            f"{called}: {spell(self._track(cell, type_))}"
            for cell in cells
            for called, type_ in [self._cell(cell)]
        ]
        self.shared.append("; ".join([*held, *filter(None, map(self._drawn, layout.places))]))
        self.chances.append(self.outlook.win(self.machine) if self._with_chances else None)

    def _drawn(self, track: str) -> str:
        """A line of places from the least, such as "place: [archer] [ ] [wolf 1, wolf 2]"."""
        layout, found = self.layout, dict[int, list[str]]()
        for fighter in (each for each in layout.fighters if self.memory[each + f.STATE] < f.OUT):
            found.setdefault(int(self.memory[fighter + layout.offsets["track", track]]), []).append(
                self.name(fighter)
            )
        ends = [each.bounds[f"{track} {end}"] for each in layout.fresh for end in ("least", "most")]
        if max(ends) - min(ends) < MOST_PLACES:
            return f"{names.words(track)}: " + " ".join(
                f"[{', '.join(found.get(x, ' '))}]" for x in range(min(ends), max(ends) + 1)
            )
        return f"{names.words(track)}: " + " ".join(
            f"[{place}: {', '.join(found[place])}]" for place in sorted(found)
        )
