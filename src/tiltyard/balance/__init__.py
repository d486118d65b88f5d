"""Questions over many fights: grid, worth, verdicts, goals, diff and tune."""
