"""The search for edits that meet a game's goals.

`cells` says what may change, and `character` what must stay. A `tuner` runs a `search` over `edit_sets`,
which an `evaluator` judges: by a `surrogate` to look around, and in full before anything is reported.
"""
