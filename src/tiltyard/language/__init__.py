"""Written rules: a small language in which a turn reads as it does in a rulebook.

A text is parsed (`reading`), and checked and flattened into programs (`checking`). `system` makes a `System`
of those, with `models` for its rows and `formulas` for its health and sheet. For each fight they are
simplified (`specializing`), and then either cut into phases (`running`) or handed to the register machine.
They can reach nothing but the fight.
"""
