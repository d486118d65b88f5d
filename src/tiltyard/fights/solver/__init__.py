"""Solving a fight exactly, as a turn-based, zero-sum stochastic game. Nothing here sees a rule.

The game is a graph. A *node* is a position, and its edges are the outcomes of a roll or the options of a
choice. A side's *pick* at a node is the option that it takes. A *block* is a strongly connected component.

- `rows`, `lumping` and `fight` build the graph of a duel from the transition tables. The register machine
  builds graphs of its own, and shares all that follows.
- `graph` finds the blocks, and `passes` solves them in topological order: by `elimination` in a good
  `ordering` if they are small, by iteration if they are `large`, and with `strategy` iteration if they hold
  choices.
- `tally` and `round_by_round` give the distribution of a fight's length.
"""
