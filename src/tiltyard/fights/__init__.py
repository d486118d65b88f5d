"""Questions about one matchup: `attack`, `duel`, `gauntlet`, `battle`, `day`, `tactics` and `play`.

| Term | Meaning |
|---|---|
| matchup | Two fighters of a game, called A and B, with who goes first and each side's orders |
| battlefield | The same for sides of any size, and for a day of fights. A variable `field` holds one. |
| entrant | A fighter as a fight sees it, with the condition that it starts in |
| condition | All that can change about one fighter, such as its wounds |
| shared state | What the fight itself holds, such as a distance |
| position | The conditions, the shared state and the place in the round |
| score | The chance to win, plus half the chance of a draw |
| orders | A side's tactics. Plain play takes each choice's first option; best play maximizes the score. |
| phase | A part of a round that sees only one fighter's condition |
| basis | How an answer was found: exactly, or by so many runs from a seed (`method.Basis`) |

`evaluation` picks one of three methods, within what the caller asks for in a `method.Method`:

- The factored solver, for two fighters. `running` runs each phase of a turn for every way that its dice can
  fall, `transitions` tabulates the outcomes for each fighter alone, `solver` pairs the fighters up and solves
  the stochastic game, and `factored` reads off the figures.
- The whole-position solver, in `machine`, for small parties and secret choices.
- The simulator, in `machine`, for all other written rules. `battle` has one that reads transition tables.

`fought` reads off the figures of the last two. `advice` turns best play into sentences, and `play` tells one
fight blow by blow. To follow one question from end to end, start with `duel.duel`.
"""
