"""The builds that a budget allows, and the search for the best of them."""
