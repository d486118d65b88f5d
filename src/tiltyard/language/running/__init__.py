"""Running a checked program in Python, as the phases that the factored solver and the narrator take.

A *phase* is a part of a turn that sees one fighter's tracks, and passes a *message* of working values to the
next. `hoisting` and `cutting` divide a program into such parts, and `phases` makes a rule of each. The
`interpreter` carries out their instructions (`nodes`), with `evaluation` for expressions and `rolls` for
dice. A `watcher` follows it for a report or a narrator. Conditions and messages are `records`.
"""
