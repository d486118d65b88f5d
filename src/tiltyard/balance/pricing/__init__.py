"""Point costs at which forces of equal points are as even as they can be.

1. `even_ratio` finds, by simulated battles, how many of one fighter are even with some of another.
2. `fit` finds one cost for each fighter from those ratios, by robust regression.
3. `scales` turns those costs, which are only relative, into the game's own points.
4. `formula` sums them up from the rows' stats, with `hybrids` as further rows to fit to.

`threat` does the like for the foes of one party, for an encounter budget.
"""
