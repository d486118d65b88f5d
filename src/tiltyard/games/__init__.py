"""Reading, checking and writing games, as files and as spreadsheets."""
