"""Random rules, as nested tuples and as text. `plain_interpreter` plays the one, and Tiltyard the other."""

import random

TRACKS = {"hp": (0, None), "edge": (-1, 2), "dazed": None}  # each one's bounds; None for its start, or a flag
HEAD = """
fighter:
    life = 3
    skill = 0
weapon:
    damage = 1d2
options:
    bonus = 1
tracks:
    hp = life
    edge = 0 down to -1 up to 2
    dazed = no
shared:
    gap = 2
    clock = 0 up to 3
health hp
"""
SIGNS = ["<", "<=", ">", ">=", "=", "!="]


class Writer:
    """`rolls` limits the dice and choices of one block, since the plain interpreter merges nothing."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sides, self.values, self.lists, self.rolls, self.defines = ["my", "foe"], [], [], 0, {}

    def pick(self, *options):
        return self.random.choice(options)

    def may_roll(self):
        is_allowed = self.rolls > 0 and self.random.random() < 0.7
        self.rolls -= is_allowed
        return is_allowed

    def leaf(self):
        owned = [f"{side}.{name}" for side in self.sides for name in ("hp", "edge", "dazed", "skill")]
        name = self.pick(*owned, *self.values * 3, "bonus", *["gap"] * (len(self.sides) != 1), None, None)
        return ("name", name) if name else ("number", self.pick(-1, 0, 1, 2, 3))

    def small(self):
        return ("min", self.leaf(), ("number", 2))

    def dice(self):
        count = self.pick(("number", 1), ("number", 1), ("number", 2), self.small())
        return ("dice", count, self.pick(("number", 2), ("number", 3), ("max", self.small(), ("number", 1))))

    def number(self, depth=2):
        kind = self.pick(
            "leaf", "dice", "dice", *["sum", "sum", "other", "test", "if", "list", "call"] * (depth > 0)
        )
        if kind == "dice" and self.may_roll():
            weapons = [("roll", f"{side}.weapon.damage") for side in self.sides]
            return self.pick(self.dice(), self.dice(), ("successes", self.dice(), self.leaf()), *weapons)
        if kind == "sum":
            return (self.pick("+", "-", "min", "max"), self.number(depth - 1), self.number(depth - 1))
        if kind == "other":
            inner = self.number(depth - 1)
            return self.pick(
                ("*", inner, self.small()),
                ("/", inner, ("number", 2)),
                ("abs", inner),
                ("half up", self.leaf()),
            )
        if kind == "test":
            return self.test(depth - 1)
        if kind == "if":
            return ("if", self.test(depth - 1), self.number(depth - 1), self.number(depth - 1))
        if kind == "list" and self.lists:
            one, other = self.pick(*self.lists), self.pick(*self.lists)
            sign = self.pick(*SIGNS)
            return self.pick(
                ("each", sign, one, self.leaf()), ("pairs", sign, one, other), ("highest", one, self.small())
            )
        if kind == "call" and "work" in self.defines and self.may_roll():
            return ("call", "work", self.number(depth - 1))
        return self.leaf()

    def test(self, depth=1):
        kind = self.pick("compare", "compare", "compare", *["join", "not"] * (depth > 0))
        if kind == "join":
            return (self.pick("and", "or"), self.test(depth - 1), self.test(depth - 1))
        if kind == "not":
            return ("not", self.test(depth - 1))
        return (self.pick(*SIGNS), self.number(depth), self.number(0))

    def line(self, depth):
        kind = self.pick(
            "value",
            "value",
            "track",
            "track",
            "track",
            "list",
            "choice",
            "stop",
            "part",
            *["if", "if", "repeat"] * (depth > 0),
        )
        if kind == "track":
            name = self.pick(
                *[f"{side}.{name}" for side in self.sides for name in TRACKS], "foe.hp", "foe.hp", "gap"
            )
            if name.endswith("dazed"):
                return ("set", name, "=", self.test())
            return ("set", name, self.pick("=", "+=", "-=", "-=", "-="), self.number(1))
        if kind == "if":
            tests = [self.test() for _ in range(self.pick(1, 1, 2))] + [None] * self.pick(0, 1)
            return ("branches", [(test, self.lines(depth - 1)) for test in tests])
        if kind == "repeat":
            times, spare, self.rolls = self.pick(("number", 2), self.small()), self.rolls % 2, self.rolls // 2
            body = self.lines(depth - 1)
            self.rolls = 2 * self.rolls + spare
            return ("repeat", times, body)
        if kind == "list" and self.may_roll():
            line = ("set", name := self.pick("ours", "theirs"), "=", ("faces", self.dice()))
            self.lists = [*self.lists, name]
            return line
        if kind == "stop" and depth < 2:
            return ("stop",)
        if kind == "part" and "strike" in self.defines and self.may_roll():
            return ("call", "strike", self.number(0))
        is_choice = kind == "choice" and self.may_roll()
        value = ("choose", self.pick("my", "foe"), self.leaf(), self.leaf()) if is_choice else self.number()
        name = self.pick("x", "y", "z")
        line = ("set", name, self.pick("=", "+=") if name in self.values else "=", value)
        self.values = [*self.values, name]
        return line

    def lines(self, depth, most=2):
        before = self.values, self.lists
        lines = [self.line(depth) for _ in range(self.random.randint(1, most))]
        self.values, self.lists = before
        return lines

    def rules(self):
        self.values, self.rolls = ["given"], 1
        work = [("branches", [(self.test(), [("return", self.number(1))])]), ("return", self.number(1))]
        self.rolls = 1
        self.defines = {"strike": self.lines(1), "work": work}
        self.values, self.rolls = [], 4
        main = [*self.lines(2, 5), ("set", "foe.hp", "-=", ("dice", ("number", 1), ("number", 2)))]
        # Under a clock every fight ends, so that best play can be found by plain recursion.
        has_clock = self.pick(True, False)
        clock = [
            (
                "branches",
                [
                    (
                        (">=", ("name", "clock"), ("number", 3)),
                        [("set", "my.hp", "-=", ("number", 9)), ("stop",)],
                    )
                ],
            )
        ]
        rules = {
            "defines": self.defines,
            "is_exchange": self.pick(False, False, True),
            "has_clock": has_clock,
        }
        rules["main"] = clock * has_clock + main
        self.sides, self.rolls, self.defines = [], 1, {}
        rules["opening"] = [("set", "clock", "+=", ("number", 1))] * has_clock + [
            ("set", "gap", "-=", self.number(1))
        ] * self.pick(0, 1)
        self.sides, self.rolls = ["my"], 1
        rules["initiative"], rules["is_rolled_anew"] = self.pick(None, self.number(1)), self.pick(False, True)
        rules["flees"] = self.pick(False, True)
        self.rolls = 1
        rules["round_end"] = self.pick([], [], [("set", "my.hp", self.pick("+=", "-="), self.number(1))])
        return rules


def spelled(node):
    kind, *parts = node
    inner = [spelled(each) if isinstance(each, tuple) else each for each in parts]
    if kind == "dice":
        return "d".join(
            text if each[0] == "number" else f"({text})" for each, text in zip(parts, inner, strict=True)
        )
    if kind == "choose":
        return f"{'foe.' * (parts[0] == 'foe')}choose({inner[1]}, {inner[2]})"
    forms = {
        "number": "{0}",
        "name": "{0}",
        "successes": "{0}cs>=({1})",
        "half up": "ceil({0} / 2)",
        "if": "({1} if {0} else {2})",
        "not": "(not {0})",
        "each": "count({1} {0} {2})",
        "pairs": "count({1} {0} {2})",
        "highest": "sum(highest({0}, {1}))",
        "call": "{0}({1})",
    }
    if kind in ("min", "max", "abs", "roll", "faces"):
        return f"{kind}({', '.join(inner)})"
    return forms[kind].format(*inner) if kind in forms else f"({inner[0]} {kind} {inner[1]})"


def block(heading, lines):
    text = [heading]
    for kind, *parts in lines:
        if kind == "branches":
            for place, (test, body) in enumerate(parts[0]):
                text += block(
                    "else:" if test is None else f"{'elif' if place else 'if'} {spelled(test)}:", body
                )
        elif kind == "repeat":
            text += block(f"repeat {spelled(parts[0])} times:", parts[1])
        elif kind == "set":
            text.append(f"{parts[0]} {parts[1]} {spelled(parts[2])}")
        else:
            text.append(spelled((kind, *parts)) if kind == "call" else " ".join([kind, *map(spelled, parts)]))
    return [text[0], *("    " + line for line in text[1:])]


def text_of(rules):
    lines = [HEAD, *block("exchange:" if rules["is_exchange"] else "turn:", rules["main"])]
    lines += block("each round:", rules["opening"]) if rules["opening"] else []
    lines += block("end of round:", rules["round_end"]) if rules["round_end"] else []
    lines += [
        line for name, body in rules["defines"].items() for line in block(f"define {name}(given):", body)
    ]
    if rules["initiative"]:
        lines.append(f"initiative {spelled(rules['initiative'])}{' each round' * rules['is_rolled_anew']}")
    lines += ["out when hp = 0", "out when edge < 0 and dazed as fled"] * rules["flees"]
    return "\n".join(lines) + "\n"
