"""Running one fight without telling it, to record what the measures of feel need (`battle.feel`)."""

from collections.abc import Sequence

import numpy as np

from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.job import Note
from tiltyard.fights.machine.narrator import Narrator
from tiltyard.fights.machine.outlook import Outlook
from tiltyard.fights.running.players import Players
from tiltyard.language.program import Instruction


class Watcher(Narrator):
    """A narrator that writes no lines. After `run`, read `has_happened` and `healths`."""

    def __init__(self, outlook: Outlook, players: Players) -> None:
        super().__init__(outlook, players, outlook.assembly.layout.field.fighter_names, with_chances=False)
        self.has_happened: list[bool] = []
        """By turn: whether it changed any track. A card that leaves its pile is no more than a roll."""
        self.healths: list[list[int]] = []
        """Each fighter's, after each round that did not end the fight."""
        layout, checked = self.layout, self.layout.checked
        owners = [
            (layout.fighters, "track", checked.tracks),
            (layout.sides, "side", checked.sides),
            ([layout.shared], "shared", checked.shared),
        ]
        self._cells = [
            record + layout.offsets[scope, name] + place
            for records, scope, tracks in owners
            for name, track in tracks.items()
            if (scope, name) in layout.changed and track.type.kind != "pile"
            for record in records
            for place in range(len(layout.fighters) if track.is_for_each_foe else 1)
        ]

    def _hear(self, note: Note, *values: int) -> None:
        if note.kind == "round" and self.round:
            self.healths.append(self.memory[np.array(self.layout.fighters) + f.HEALTH].tolist())
        elif note.kind == "turn":
            self._before, self._is_turn = self.memory[self._cells], values[0] != values[1]
        super()._hear(note, *values)

    def _end_turn(self, foe: int) -> None:
        if self._is_turn:  # and not a fighter's end of the round
            self.has_happened.append(bool((self.memory[self._cells] != self._before).any()))
        self._lines = []

    def _tell(self, note: Note, line: Instruction, values: Sequence[int]) -> None:
        pass

    def _take_stock(self) -> None:
        pass
