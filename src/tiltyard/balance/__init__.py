"""Comparing many matchups, to judge and tune the tables of a game.

Each loose module here is one public question. They are built from these, each using only those before it:

- `matchups` fights and measures many matchups, each distinct one once.
- `vary` makes variants of a matchup, by paths such as `a.weapon.dice`.
- `judging` turns scores into verdicts on rows, and findings on goals.
- `pricing`, `building` and `tuning` search for fair costs, the best builds, and edits that meet the goals.

A **score** is the share of fights won, plus half of those drawn. The **reference fighter** tries out each row
of gear. A **class** is the rows that are compared with each other. A **drawback** is a column that counts
outside the fight, such as cost, and its **rate** is what one unit of it is worth in score.
"""
