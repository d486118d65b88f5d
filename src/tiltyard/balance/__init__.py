"""Comparing many matchups, to judge and mend the tables of a game."""
