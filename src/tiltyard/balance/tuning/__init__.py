"""The search for few, small edits that meet a game's goals: a local search, guided by a surrogate model.

| Term | Meaning |
|---|---|
| cell | One value that may change. `addresses` finds it, and `cells` gives its range. |
| shift | How far a cell has moved |
| edit set | Cells with their shifts (`edit_sets`). Its **cost** is how much a designer would mind it. |
| character | What an edit set must keep, such as the order of the rows (`character`) |
| shortfall | How far a game is from meeting its goals. The search shrinks this first, and then the cost. |
| part | A goal, or one class of a goal that compares rows, which can be judged alone |
| in full | As `check` would judge it, and not by the estimates of the `surrogate` |
| budget | The most edit sets that may be tried. The `evaluator` judges and counts them. |

A `tuner` shares the budget out among runs of the `search`, which repairs one failing part at a time. Two of
its repairs have modules of their own: `drawbacks`, and `class_search`, which uses `branch_and_bound`.
`reasons` then explains each edit.
"""
