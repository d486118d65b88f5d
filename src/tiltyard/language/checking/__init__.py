"""From a syntax tree to checked declarations and flat programs, with the errors and warnings on the way."""
