"""The builds that a budget allows (`spaces`), and the search for the best of them (`search`)."""
