"""The register machine: a small virtual machine that runs any written rules, with any number of fighters.

A **job** says which fight is wanted, and which figures. Its rules, fighters and order of battle are assembled
into one **program** over integers (`assembly`, which starts from `order`). One fixed interpreter runs every
program (`kernel`), so nothing is compiled for a game. Whatever is not integer arithmetic, such as the odds of
some dice, is asked of Python once and remembered (`host`).

A **machine** is a program in mid-run. It **stops** at each roll and choice, and the methods differ only in
how they answer:

- `simulator` answers each roll with a seeded random number (Monte Carlo).
- `positions` follows every answer, and `solver` finds what each position is worth. `size` says beforehand
  whether there would be too many.
- `learner` answers each choice from a neural network, which `training` fits by self-play.
- `narrator` runs one fight and tells it, with chances and hints from an `outlook`.
"""
