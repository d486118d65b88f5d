"""The question `play`: a fight blow by blow, to watch or to play.

A fight follows from its seed and the players' **answers**, so nothing is kept between calls, and undo is one
answer fewer. An **outlook** knows the chance of winning from each position, and so gives the hints and the
computer's choices.

`playing` plays a duel phase by phase, with the factored solver's `outlook`. It hands any other fight to
`machine.narrator`.
"""
