"""Judging rows and goals from the scores of their matchups."""
