"""Judging rows and goals from the scores of their matchups.

The rows of a class are judged by their `score_matrix`, with its `equilibrium`, the `rates` of their
drawbacks, and duels against `other_fighters`. `contenders` fills in only part of a large matrix, and
`break_even` finds the rate at which a row would be fair.

`goals` judges one goal: by such matrices (`comparisons`), by the table on paper (`columns`), or by a measure.
Each way gives `findings`. `warnings` looks for faults in the rules themselves.
"""
