"""Battles between groups, simulated."""
