"""What a question varies, and the values that it takes."""
