"""Comparing many matchups, to judge and tune the tables of a game.

Each loose module here is one public question: a function, and the result that it returns. Making a result
runs its fights, so reading one is quick. The folders hold the machinery, and each uses only those before it:

- `matchups` fights and measures many matchups, each distinct one once. Start with its `MatchupCache`.
- `vary` makes variants of a matchup, by paths such as `a.weapon.dice`.
- `judging` turns scores into verdicts on rows, and findings on goals.
- `pricing`, `building` and `tuning` search for fair costs, the best builds, and edits that meet the goals.

| Term | Meaning |
|---|---|
| score | The share of fights won, plus half of those drawn |
| measure | Any figure of a matchup, such as its score or its length |
| loadout | One side of a matchup: a fighter in some gear, or a group |
| reference fighter | The fighter who tries out each row of gear |
| class | Rows that are compared with each other |
| mix | How often to take each row if both sides pick in secret: the equilibrium of a zero-sum game |
| drawback | A column that counts outside the fight, such as cost |
| rate | What one unit of a drawback is worth, in score |
| margin, doubt | Half of a simulated figure's 95% interval, and of its 99.9% interval |
| close call | A verdict that is within its doubt of being another |
| effort | A multiple of the usual number of simulated fights |
"""
