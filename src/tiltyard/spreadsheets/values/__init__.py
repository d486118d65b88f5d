"""Reading the text of a cell as the value of a field, and writing it back."""
