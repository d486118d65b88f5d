"""Written rules: a small language in which a turn reads as it does in a rulebook.

A text is parsed (`reading`), checked and flattened into programs (`checking`), and cut into the same chain of
phases as any system has (`running`). It is interpreted here, and can reach nothing but the fight.
"""
