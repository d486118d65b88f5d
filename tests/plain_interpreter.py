"""Plays `random_rules` on both fighters at once, die by die. It shares no code or idea with the compiler."""

import operator
from contextlib import suppress
from functools import cache

import numpy as np

SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
SIGNS |= {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "min": min,
    "max": max,
}
FIGHTERS = [{"life": 3, "skill": 1, "sides": 3}, {"life": 4, "skill": 0, "sides": 2}]
TABLES = """
[weapons]
axe = { damage = "1d3" }
[fighters]
a = { skill = 1, weapon = "axe" }
b = { life = 4 }
"""
START = {"gap": 2, "clock": 0} | {(side, name): 0 for side in (0, 1) for name in ("edge", "dazed")}
START |= {(side, "hp"): FIGHTERS[side]["life"] for side in (0, 1)}


class ForkError(Exception):
    """(who chooses or None for a die, the options)"""


class LeaveError(Exception):
    """(whether it ends the whole turn, the value)"""


class Run:
    def __init__(self, rules, state, me, path):
        self.rules, self.state, self.me, self.path = rules, dict(state), me, list(path)

    def answer(self, who, options):
        if not self.path:
            raise ForkError(who, options)
        return self.path.pop(0)

    def key(self, name):
        side, _, rest = name.partition(".")
        return (self.me if side == "my" else 1 - self.me, rest) if rest else name

    def faces(self, dice, values):
        count, sides = (self.value(each, values) for each in dice[1:])
        return sorted((self.answer(None, range(1, sides + 1)) for _ in range(count)), reverse=True)

    def value(self, node, values):
        kind, *parts = node

        def part(place):
            return self.value(parts[place], values)

        if kind == "name":
            key = self.key(parts[0])
            known = {**self.state, "bonus": 1, (0, "skill"): 1, (1, "skill"): 0, **values}
            return known[key]
        if kind == "successes":
            mark = part(1)
            return sum(face >= mark for face in self.faces(parts[0], values))
        if kind == "each":
            return sum(SIGNS[parts[0]](face, part(2)) for face in values[parts[1]])
        if kind in SIGNS:
            return SIGNS[kind](part(0), part(1))
        return {
            "number": lambda: parts[0],
            "dice": lambda: sum(self.faces(node, values)),
            "faces": lambda: self.faces(parts[0], values),
            "roll": lambda: self.answer(None, range(1, FIGHTERS[self.key(parts[0])[0]]["sides"] + 1)),
            "abs": lambda: abs(part(0)),
            "half up": lambda: (part(0) + 1) // 2,
            "if": lambda: part(1) if part(0) else part(2),
            "not": lambda: not part(0),
            "and": lambda: bool(part(0) and part(1)),
            "or": lambda: bool(part(0) or part(1)),
            "pairs": lambda: sum(map(SIGNS[parts[0]], values[parts[1]], values[parts[2]])),
            "highest": lambda: sum(values[parts[0]][: max(part(1), 0)]),
            "choose": lambda: self.answer(self.key(f"{parts[0]}.x")[0], [part(1), part(2)]),
            "call": lambda: self.call(parts[0], part(1)),
        }[kind]()

    def call(self, name, given):
        try:
            self.lines(self.rules["defines"][name], {"given": given})
        except LeaveError as left:
            if left.args[0]:
                raise
            return left.args[1]
        return None

    def lines(self, lines, values):
        for kind, *parts in lines:
            if kind == "set":
                self.set(*parts, values)
            elif kind == "branches":
                self.lines(
                    next((body for test, body in parts[0] if not test or self.value(test, values)), []),
                    values,
                )
            elif kind == "repeat":
                for _ in range(self.value(parts[0], values)):
                    self.lines(parts[1], values)
            elif kind == "call":
                self.value((kind, *parts), values)
            else:
                raise LeaveError(kind == "stop", parts and self.value(parts[0], values))

    def set(self, name, sign, node, values):
        value, key = (
            self.value(node if sign == "=" else (sign[0], ("name", name), node), values),
            self.key(name),
        )
        if key not in self.state:
            values[name] = value
            return
        track = name.rpartition(".")[2]
        bounds = {"edge": (-1, 2), "dazed": (0, 1), "gap": (0, 2), "clock": (0, 3)}
        least, most = bounds.get(track) or (0, START[key])
        self.state[key] = int(min(max(value, least), most))


def tree(play, path=()):
    """("end", result), or (who chooses or None, [subtrees]). `play` is run again for each way it can go."""
    try:
        return "end", play(path)
    except ForkError as fork:
        return fork.args[0], [tree(play, (*path, option)) for option in fork.args[1]]


class Duel:
    """A position is (what comes next, who leads, the tracks). Its tree leads to others."""

    def __init__(self, rules, first):
        self.rules, self.first = rules, first
        self.start = ("order", None, tuple(START.items()))
        self.tree = cache(lambda position: tree(lambda path: self.step(*position, path)))

    def is_out(self, state, side):
        return not state[side, "hp"] or (
            self.rules["flees"] and state[side, "edge"] < 0 and state[side, "dazed"]
        )

    def step(self, stage, lead, state, path):
        rules, run = self.rules, Run(self.rules, state, lead, path)
        is_anew = rules["initiative"] and rules["is_rolled_anew"]
        if stage == "order":
            if is_anew and self.first == "toss" and not self.rolls_initiative():
                state = (*state, (("toss", None), run.answer(None, [0, 1])))  # one toss settles every tie
            return "round", None if is_anew else self.order(run), state
        if stage == "round":
            run.lines(rules["opening"], {})
            return "first", self.order(run) if is_anew else lead, tuple(run.state.items())
        turn = [(lead if stage == "first" else 1 - lead, rules["main"])]
        for run.me, lines in [(side, rules["round_end"]) for side in (0, 1)] if stage == "end" else turn:
            with suppress(LeaveError):
                run.lines(lines, {})
        out = [self.is_out(run.state, side) for side in (0, 1)]
        if any(out):
            return "draw" if all(out) else "lose" if out[0] else "win"
        goes_on = stage == "first" and not rules["is_exchange"]
        return "round" if stage == "end" else "second" if goes_on else "end", lead, tuple(run.state.items())

    def rolls_initiative(self):
        written = repr(self.rules["initiative"])
        written += repr(self.rules["defines"]["work"]) * ("'call'" in written)
        return "'dice'" in written or "'roll'" in written

    def order(self, run):
        scores = [0, 0]
        for side in (0, 1) if self.rules["initiative"] else ():
            run.me = side
            scores[side] = run.value(self.rules["initiative"], {})
        if scores[0] != scores[1]:
            return int(scores[1] > scores[0])
        if ("toss", None) in run.state:
            return run.state["toss", None]
        return run.answer(None, [0, 1]) if self.first == "toss" else "ab".index(self.first)

    def chances(self, node):
        """Where a tree leads under plain tactics."""
        who, parts = node
        if who == "end":
            return [(parts, 1.0)]
        parts = parts if who is None else parts[:1]
        return [(end, chance / len(parts)) for each in parts for end, chance in self.chances(each)]

    def plain(self):
        """The chances to win and to lose, and the mean rounds of the fights that end."""
        numbers, edges = {"win": 0, "lose": 1, "draw": 2, self.start: 3}, []
        waiting = [self.start]
        for position in waiting:
            for end, chance in self.chances(self.tree(position)):
                waiting += [end] * (end not in numbers)
                edges.append((numbers[position], numbers.setdefault(end, len(numbers)), chance))
        moves = np.zeros((len(numbers), len(numbers)))
        for source, end, chance in edges:
            moves[source, end] += chance
        can_end = np.arange(len(numbers)) < 3
        while (more := can_end | (moves @ can_end > 0)).sum() > can_end.sum():
            can_end = more
        moves[~can_end] = 0
        visits = np.linalg.inv(np.eye(len(numbers)) - moves)
        ends, is_round = visits[:, :3].sum(axis=1), np.array([each[0] == "round" for each in numbers])
        return visits[3, 0], visits[3, 1], (visits[3] * ends)[is_round].sum() / ends[3] if can_end[3] else 0

    def lost(self):
        """What B loses to one turn of A's, after whatever opens the round."""

        def play(path):
            run = Run(self.rules, START, 0, path)
            run.lines(self.rules["opening"], {})
            with suppress(LeaveError):
                run.lines(self.rules["main"], {})
            return START[1, "hp"] - run.state[1, "hp"]

        ends = self.chances(tree(play))
        return {lost: sum(chance for end, chance in ends if end == lost) for lost, _ in ends}

    def best(self):
        """A's score under best play, if no position can come round again."""

        @cache
        def score(position):
            return (
                {"win": 1, "lose": 0, "draw": 0.5}[position]
                if isinstance(position, str)
                else worth(self.tree(position))
            )

        def worth(node):
            who, parts = node
            return (
                score(parts)
                if who == "end"
                else {None: np.mean, 0: max, 1: min}[who]([worth(each) for each in parts])
            )

        return score(self.start)
