"""The question `tactics`: best play as a few rules that a person can follow.

| Term | Meaning |
|---|---|
| decision | A position at which one side faces a choice |
| sign | A test that a player can check at a glance, such as "your foe is staggered" |
| rule, order | An option to take wherever some signs hold |
| advice | A decision list: rules to be read from the top, of which the first that applies counts |
| regret | The score given up by taking an option in place of the best one |

The list is built greedily. `study` asks the question, and `counsel` is its result. For a duel that the
factored solver can solve, `decisions` lists every decision, and `adviser` builds the list. For any other
fight, `on_machine` has `observing` sample the decisions, and `standing_orders` build it.
"""
