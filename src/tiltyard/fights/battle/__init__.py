"""Battles between groups, and days, which are several battles in a row.

`results` answers the question from the sums in `counts`, `sizing` searches for a number of foes, and `feel`
watches single fights.

Written rules are fought on the register machine (`fights.machine`). The rest of this package is a Monte Carlo
simulator for systems in Python, which also takes the stock battles that `Battlefield.suits_tables`.
`engagement` is the order of a battle, over the state in `melee`. The compiled `simulator` runs it from
transition `tables`, and `story` runs it through the rules themselves.
"""
