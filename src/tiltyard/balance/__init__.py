"""Comparing many matchups, to judge and tune the tables of a game."""
