"""Point costs at which forces of equal points are as even as they can be.

Battles give each pair's `even_ratio`. Costs are `fit` to those, put on the game's scale (`scales`), and
summed up in a `formula`. `threat` is the like of it for foes against one party.
"""
