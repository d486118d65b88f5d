"""Judging rows and goals from the scores of their matchups.

Rows are judged by a `score_matrix`. `goals` judges one goal: by such matrices (`comparisons`), by the table
on paper (`columns`), or by a measure. Each way gives `findings`.
"""
