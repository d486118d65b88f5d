"""Battles between groups, and days, which are several battles in a row.

A `battlefield` says who fights. A *unit* is some number of one kind of fighter, and the *rules of engagement*
are the tactics, the targeting, the order of turns and the limits. `results` answers the question from the
sums in `counts`, `sizing` searches for a number of foes, and `feel` watches single fights.

Written rules are fought on the register machine (`fights.machine`). A system in Python cannot be, so the rest
of this package is a Monte Carlo simulator for those. `engagement` is the order of a battle, over the state in
`melee`. The compiled `simulator` runs it from transition `tables`, and `story` runs it through the rules
themselves.
"""
