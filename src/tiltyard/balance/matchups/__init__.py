"""Solving many matchups, each distinct one once, and measuring them."""
