"""Files of each kind, read as grids of cells."""
