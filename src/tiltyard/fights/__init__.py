"""Questions about one matchup: `attack`, `duel`, `gauntlet`, `battle`, `day`, `tactics` and `play`.

A *condition* is all that can change about one fighter, such as its wounds. The *shared state* is what the
fight itself holds, such as a distance. A *position* is the conditions, the shared state and the place in the
round. A side's *orders* are its tactics: plain play takes the first option of each choice, and best play
maximizes the *score*, which is the chance to win plus half the chance of a draw.

`evaluation` picks one of three methods, within what the caller asks for in a `method.Method`:

- The factored solver, for two fighters. `running` runs each phase of a turn for every way that its dice can
  fall, `transitions` tabulates the outcomes for each fighter alone, `solver` pairs the fighters up and solves
  the stochastic game, and `factored` reads off the figures.
- The whole-position solver, in `machine`, for small parties and secret choices.
- The simulator, in `machine`, for all other written rules. `battle` has one for systems in Python.

`advice` turns best play into sentences, and `play` tells one fight blow by blow.
"""
