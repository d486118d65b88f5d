"""The register machine, which runs any written rules: as a simulator, a solver, a learner and a narrator.

A fight's rules, its fighters and its order of battle are assembled into one small program over integers
(`order`, which uses `translation`, `layout` and `assembler`). One fixed kernel runs every such program
(`kernel`), so nothing is compiled for a game. What is not integer arithmetic, such as the odds of some dice,
is asked of Python once and remembered (`host`).

- `simulator` answers each roll with a seeded random number.
- `positions` lists every position that a fight can reach, and `solver` finds what each is worth.
- `training` finds good play by self-play, where the positions are too many to list, and `learner` plays it.
- `narrator` runs one fight and tells it.
"""
