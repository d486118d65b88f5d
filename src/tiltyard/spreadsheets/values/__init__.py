"""One cell to one field's value, and back."""
