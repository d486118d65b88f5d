"""Each file format, read as worksheets of cells."""
