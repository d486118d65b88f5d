"""Transition tables: the outcomes of each phase, for the conditions that a fight can reach."""
