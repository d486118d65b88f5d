"""Deciding which field each column gives."""
