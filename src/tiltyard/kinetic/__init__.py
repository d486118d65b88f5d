"""The energy calculator, which turns joules into damage dice and soak under the options of a `bruise` game.

>>> tiltyard.energy(joules="40-130").strike.dice[0]
'1d4+1'
"""
