"""The readers of the rules: attack, duel, best play, battle and narration."""
