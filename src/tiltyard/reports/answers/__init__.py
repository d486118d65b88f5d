"""One module for each kind of result, named after it, whose `report` puts it into words and tables."""
