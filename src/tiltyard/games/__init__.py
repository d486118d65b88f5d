"""Game files and spreadsheets to validated games, and back."""
