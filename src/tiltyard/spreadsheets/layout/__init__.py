"""Finding the tables in a sheet: their headers, sections and rows."""
