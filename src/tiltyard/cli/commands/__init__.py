"""The commands. Each imports what it needs when it runs, so that small commands start quickly."""
