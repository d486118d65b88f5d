"""The energy calculator: damage and soak from joules, under the options of a `bruise` game."""
