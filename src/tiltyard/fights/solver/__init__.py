"""Solving a fight between two fighters exactly, from their tables. Nothing here sees a rule."""
