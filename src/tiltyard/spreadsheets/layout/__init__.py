"""Finding the tables in a grid: their headers, sections and rows."""
