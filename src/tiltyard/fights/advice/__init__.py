"""Best play, put so that a person can follow it."""
