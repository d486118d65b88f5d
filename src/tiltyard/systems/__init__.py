"""The stock systems, one package each, and the ways to find one of the designer's own."""
