"""The search for edits that meet a game's goals."""
