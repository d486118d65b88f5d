"""What a question varies, and the values that it takes.

A `variant` is a matchup with some changes. `axes` reads the values that a question runs through, and `steps`
moves one value up or down.
"""
