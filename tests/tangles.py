"""Random little systems full of loops, choices for either side and mutual harm, and a slow solver for them.

The solver reads the same tables as the rules do, but shares no code with Tiltyard. It plays the discounted
game in exact fractions, with a discount so slight that its value is the undiscounted game's to 1e-20.
"""

import random
from itertools import product

from flint import fmpq  # a fraction, and quicker than Python's

from tiltyard import rules

DISCOUNT = 1 - fmpq(1, 10**30)
ALIVE = (1, 2, 3)  # conditions; 0 is out


class Tangler(rules.Fighter):
    side: int = 0


class Tangle:
    """Each table gives a list of options, and each option is a deck of results."""

    def __init__(self, seed, recoils=None):
        rng = random.Random(seed)

        sizes = [1, 1, 2] if seed % 4 == 0 else [1, 2, 3, 3]  # sure results make stalling easy

        def options(results, most):
            return [
                {card: rng.randint(1, 4) for card in rng.choices(results, k=rng.choice(sizes))}
                for _ in range(rng.randint(1, most))
            ]

        def conditions(now):
            return [now] * 4 + [*ALIVE] + [0] * (now < 3)

        keys = list(product((0, 1), ALIVE))
        self.acts = {(s, c): options(list(product(conditions(c), (None, 1, 2))), 3) for s, c in keys}
        self.strikes = {key: options([None, 1, 1, 2, 2], 2) for key in product((0, 1), (1, 2), (0, 1))}
        self.suffers = {
            (s, c, h): options([*conditions(c), 0, 0, max(c - 1, 0)], 2) for s, c in keys for h in (1, 2)
        }
        self.recoils = {(s, c, h): options(conditions(c), 2) for s, c in keys for h in (1, 2)}
        self.has_recoil = rng.random() < 0.4 if recoils is None else recoils
        self.strike_chooser = rng.choice(["attacker", "target"])

    def system(self):
        def pick(ref, label, options, by="attacker"):
            return ref.draw(f"{label}_card", options[ref.choose(label, range(len(options)), by)])

        def recoil(ref, attacker, target, now, harm):
            return pick(ref, "recoil", self.recoils[attacker.side, now, harm])

        return rules.System(
            name="tangle",
            fighter=Tangler,
            stock="fighters = { a = { side = 0 }, b = { side = 1 } }",
            start=lambda fighter: 3,
            health=lambda fighter, now: min(now, 1),
            act=lambda ref, a, t, now: pick(ref, "act", self.acts[a.side, now]),
            guard=lambda fighter, now: now % 2,
            strike=lambda ref, a, t, *key: pick(
                ref, "strike", self.strikes[a.side, *key], self.strike_chooser
            ),
            suffer=lambda ref, a, t, *key: pick(ref, "suffer", self.suffers[t.side, *key], "target"),
            recoil=recoil if self.has_recoil else None,
        )

    def decision(self, node):
        """(who chooses, options as {next node: weight}), or the ending's worth to A from -1 to 1."""
        stage, side, ours, theirs, token = node
        if stage == "act":
            if not ours or not theirs:
                return (bool(ours) - bool(theirs)) * (1 - 2 * side)
            decks, by = self.acts[side, ours], side

            def follow(move):
                now, intent = move
                return ("strike", side, now, theirs, intent) if intent and now else _turn(side, now, theirs)
        elif stage == "strike":
            decks, by = self.strikes[side, token, theirs % 2], side ^ (self.strike_chooser == "target")

            def follow(harm):
                return ("suffer", side, ours, theirs, harm) if harm else _turn(side, ours, theirs)
        elif stage == "suffer":
            decks, by = self.suffers[1 - side, theirs, token], 1 - side

            def follow(now):
                return ("recoil", side, ours, now, token) if self.has_recoil else _turn(side, ours, now)
        else:
            decks, by = self.recoils[side, ours, token], side

            def follow(now):
                return _turn(side, now, theirs)

        return by, [
            [(follow(card), fmpq(n, sum(deck.values()))) for card, n in deck.items()] for deck in decks
        ]

    def score(self, best):
        """A's score, going first. `best` says which sides choose; the others take their first option."""
        start, nodes = ("act", 0, 3, 3, None), {}
        waiting = [start]
        while waiting:
            if (node := waiting.pop()) not in nodes:
                nodes[node] = found = self.decision(node)
                waiting += [] if isinstance(found, int) else [to for option in found[1] for to, _ in option]
        picks = {node: 0 for node, found in nodes.items() if not isinstance(found, int)}
        while True:
            value = _values(nodes, picks)
            if not any(best[side] and _improve(nodes, picks, value, side) for side in (1, 0)):
                return float((value[start] + 1) / 2)


def _turn(side, ours, theirs):
    return "act", 1 - side, theirs, ours, None


def _improve(nodes, picks, value, side):
    changed = False
    for node, pick in picks.items():
        by, options = nodes[node]
        worth = [sum(value[to] * p for to, p in option) * (1 - 2 * side) for option in options]
        if by == side and max(worth) > worth[pick]:
            picks[node], changed = worth.index(max(worth)), True
    return changed


def _values(nodes, picks):
    """By substituting each node's equation into the others, the steps inside a turn first."""
    lines = {node: {None: fmpq(found)} for node, found in nodes.items() if node not in picks}
    for node, pick in picks.items():
        lines[node] = {}
        for to, p in nodes[node][1][pick]:
            lines[node][to] = lines[node].get(to, 0) + p * (DISCOUNT if node[0] == "act" else 1)
    for node in sorted(lines, key=lambda node: node[0] == "act"):
        stay = lines[node].pop(node, 0)
        lines[node] = {to: p / (1 - stay) for to, p in lines[node].items()}
        for line in lines.values():
            if share := line.pop(node, 0):
                for to, p in lines[node].items():
                    line[to] = line.get(to, 0) + share * p
    return {node: line.get(None, 0) for node, line in lines.items()}
