"""What a name means where it stands, and what the designer most likely meant if it means nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.language.checking.columns import Column
from tiltyard.language.checking.declarations import GEAR, Declarations
from tiltyard.language.program import (
    ABSENT,
    BARE,
    BOTTOM,
    FIGHTER,
    FLAG,
    FOE,
    FOUGHT,
    IT,
    KINDS,
    MY,
    NAME,
    NOTE,
    NUMBER,
    ONE_ON_ONE,
    PARTY_SIZE,
    PIECES,
    PLACE,
    STANDING,
    TOP,
    WORD,
    Const,
    Expr,
    Op,
    Read,
    Type,
)
from tiltyard.language.reading import syntax


class Typed(NamedTuple):
    """A value with parts, or a roll of symbols, is Op("parts", ...) of one expression for each."""

    expr: Expr
    type: Type

    def parts(self) -> dict[str, "Typed"]:
        assert isinstance(self.expr, Op)
        typed = (Typed(each, self.type.member or NUMBER) for each in self.expr.arguments)
        return dict(zip(self.type.words or (), typed, strict=True))


class Part(NamedTuple):
    """A part of the rules, with what it may see and do."""

    title: str
    sides: tuple[str, ...] = (MY,)
    is_block: bool = False  # it runs, so it may set tracks; and a bare name is never the fighter's own
    shares: bool = False
    rolls: bool = False
    chooses: bool = False  # and sees the whole field: its groups and its sides
    supplies: tuple[str, ...] = ()  # names that the fight gives a value
    writes: bool = False  # it makes text for people, so braces in quotes are filled in


FACING, RESTS = ("facing",), ("short_rest", "long_rest")
GROUPS = ("foes", "party", "allies")
SIDES = ("our", "their")
KEPT_BY_THE_FIGHT = {"standing": (STANDING, FLAG), "fought": (FOUGHT, NUMBER)}
_TURN = Part(
    '"turn"',
    (MY, FOE),
    is_block=True,
    shares=True,
    rolls=True,
    chooses=True,
    supplies=(*FACING, ONE_ON_ONE, PARTY_SIZE),
)

PARTS = {
    "turn": _TURN,
    "exchange": _TURN._replace(title='"exchange"'),
    "end of round": _TURN._replace(title='"end of round"', sides=(MY,)),
    "order": _TURN._replace(title="an order"),
    "each round": Part('"each round"', (), is_block=True, shares=True, rolls=True),
    "rest": Part('"rest"', is_block=True, rolls=True, supplies=RESTS),
    "initiative": Part('"initiative"', shares=True, rolls=True, supplies=FACING),
    "health": Part('"health"'),
    "out": Part('"out when"'),
    "down": Part('"down when"'),
    "unfit": Part('"unfit when"', writes=True),
    "tell": Part('"tell"', (), shares=True, writes=True),
    "sheet": Part('"sheet"', is_block=True, writes=True),
    "uses left": Part('"uses left"', is_block=True, writes=True),
    "check": Part('"check"', is_block=True, writes=True),
    "check options": Part('"check options"', (), is_block=True, writes=True),
    "column": Part("a column"),
    "tracks": Part("the start of a track", supplies=FACING),
    "shared": Part("the start of a shared track", (), shares=True),
    "each side": Part("the start of a side's track", (), supplies=FACING),
}


@dataclass
class Scope:
    """A block, or one use of a define."""

    lines: syntax.Lines = ()
    define: syntax.Define | None = None
    suffix: str = ""  # tells its working values' keys from those of other scopes
    values: dict[str, Typed] = field(default_factory=dict)  # those set so far
    result: Read | None = None  # where a define leaves its value
    returns: list[int] = field(default_factory=list)  # the jumps to its end
    reactions: int = 0  # around the line in hand


def assigned(lines: syntax.Lines) -> list[str]:
    found = (each.target for each in syntax.walk(*lines) if isinstance(each, syntax.Assignment))
    looped = (each.name for each in syntax.walk(*lines) if isinstance(each, syntax.ForEach))
    return [name for name in dict.fromkeys([*found, *looped]) if "." not in name and name != FOE]


def with_parts(read: Read, type_: Type) -> Typed:
    """A column, an option or a track. If it has parts, each has a key of its own, such as "my.soak[head]"."""
    return Typed(_assembled(lambda key: Read(read.scope, key, read.at), read.key, type_), type_)


def _assembled(read: Callable[[str], Expr], name: str, type_: Type) -> Expr:
    """A value from the cells that hold it."""
    if type_.kind == "parts":
        parts = (_assembled(read, f"{name}[{each}]", type_.member or NUMBER) for each in type_.words or ())
        return Op("parts", tuple(parts))
    return Op("/", (read(name + TOP), read(name + BOTTOM))) if type_.kind == "fraction" else read(name)


def owned(fighter: Expr, found: Typed) -> Typed:
    """What was read of `it`, as read of a fighter."""

    def of(expr: Expr) -> Expr:
        return (
            Op(expr.name, tuple(map(of, expr.arguments)))
            if isinstance(expr, Op)
            else Op("of", (fighter, expr))
        )

    return found._replace(expr=of(found.expr))


def cell(row: Typed, name: str, type_: Type) -> Typed:
    """A cell of a fighter's own weapon is read as a column, so that a phase depends on no more than that."""
    if isinstance(own := row.expr, Read) and own.key.endswith(".#row"):
        return with_parts(Read("column", own.key.removesuffix("#row") + name, own.at), type_)
    return Typed(
        _assembled(lambda key: Op("cell", (row.expr, Const(row.type.table), Const(key))), name, type_), type_
    )


class Names:
    """The declared names. Columns and tracks are added as their types become known."""

    def __init__(self, declared: Declarations, table: str = "fighter") -> None:
        """`table` is the one whose columns go by their bare names."""
        self.declared, self.source, self.table = declared, declared.source, table
        self.own: dict[str, tuple[bool, Type]] = {}  # a fighter's: whether it is a track, and its type
        self.shared: dict[str, Type] = {}
        self.sides: dict[str, Type] = {}
        self.options = {name: column.type for name, column in declared.columns["options"].items()}

    def add_column(self, name: str, column: Column) -> None:
        self.own[name] = (False, self._as_worn(name, column.type))

    def _as_worn(self, name: str, type_: Type) -> Type:
        """Armor that is worn by location has a value for each."""
        parts = self.declared.layers and name.startswith("armor.") and self.declared.layers.parts
        return Type("parts", parts, member=type_) if parts else type_

    def is_above_zero(self, expr: Expr) -> bool:
        """Whether it is a column or an option whose range says so."""
        if not isinstance(expr, Read) or expr.scope not in ("column", "option"):
            return False
        table, _, name = expr.name.rpartition(".")
        column = self.declared.columns.get(
            "options" if expr.scope == "option" else table or self.table, {}
        ).get(name)
        is_summed = table == "armor" and self.declared.layers
        return bool(
            column and column.type == NUMBER and column.default and (column.least or 0) > 0 and not is_summed
        )

    def cells(self, table: str) -> dict[str, Type]:
        """The columns of a grid, or of a table of gear."""
        if table in self.declared.grids:
            return self.declared.grids[table].columns
        return {name: column.type for name, column in self.declared.columns[table].items()}

    def find(self, name: str, at: int, part: Part, scope: Scope) -> Typed | None:
        """A game's own names come first, so that it may use a word of the language for something else."""
        side, _, rest = name.partition(".")
        if name in scope.values:
            expr, type_ = scope.values[name]
            return Typed(Read(expr.scope, expr.key, at) if isinstance(expr, Read) else expr, type_)
        is_about_gear = side in GEAR and f"#{rest}" in (BARE, ABSENT, NAME, NOTE, PIECES)
        if (name in self.own or is_about_gear) and part.sides and not part.is_block:
            side, rest = MY, name
        if side in part.sides and (found := self.of_fighter(side, rest, at, part)):
            return found
        if name in self.shared and part.shares:
            return with_parts(Read("shared", f"shared.{name}", at), self.shared[name])
        if (option := name.removeprefix("options.")) in self.options:  # the longer name passes over a column
            return with_parts(Read("option", f"options.{option}", at), self.options[option])
        is_own = side in (*assigned(scope.lines), *self.shared, *scope.values)
        return None if is_own else self._built_in(name, at, part)

    def of_fighter(self, side: str, name: str, at: int, part: Part) -> Typed | None:
        """A column or a track of `my`, `foe` or `it`, or the row of its weapon or armor."""
        if name in self.own:
            is_track, type_ = self.own[name]
            return with_parts(Read("track" if is_track else "column", f"{side}.{name}", at), type_)
        gear, _, rest = name.partition(".")
        is_layered = gear == "armor" and self.declared.layers
        if gear in GEAR and gear in self.declared.columns:
            if not rest and not is_layered:
                return Typed(Read("column", f"{side}.{name}.#row", at), Type("row", table=name))
            if f"#{rest}" == BARE or (f"#{rest}" == ABSENT and not is_layered):
                return with_parts(Read("column", f"{side}.{gear}.#{rest}", at), self._as_worn(name, FLAG))
            if f"#{rest}" in (NAME, NOTE) and part.writes:
                return with_parts(Read("column", f"{side}.{gear}.#{rest}", at), self._as_worn(name, WORD))
            if f"#{rest}" == PIECES and is_layered:
                pieces = Type("group", member=Type("row", table=gear))
                return Typed(Read("column", f"{side}.{gear}.{PIECES}", at), pieces)
        if f"#{name}" in (NAME, NOTE) and part.writes:
            return Typed(Read("column", f"{side}.#{name}", at), WORD)
        if name in KEPT_BY_THE_FIGHT and part.chooses:
            track, type_ = KEPT_BY_THE_FIGHT[name]
            return Typed(Read("track", f"{side}.{track}", at), type_)
        return None

    def member(self, whole: Typed, name: str, at: int, part: Part) -> Typed:
        """What stands after a dot: a cell of a row, a symbol of a roll, or anything that a fighter has."""
        expr, kind = whole.expr, whole.type.kind
        if kind == "fighter":
            side = expr.key if isinstance(expr, Read) and expr.scope == "fighter" else IT
            if found := self.of_fighter(side, name, at, part):
                return owned(expr, found) if side == IT else found
            raise self.source.fault(
                at, names.unknown(name, [*self.own, *KEPT_BY_THE_FIGHT], "column or track")
            )
        if kind == "row":
            cells = self.cells(whole.type.table)
            if name == "name" and name not in cells:
                return Typed(Op("name", (expr,)), WORD)
            if name == "place" and name not in cells and whole.type.table in self.declared.records:
                return cell(whole, PLACE, NUMBER)
            if name not in cells:
                raise self.source.fault(
                    at, f'in "{whole.type.table}", {names.unknown(name, cells, "column")}'
                )
            return cell(whole, name, cells[name])
        if kind not in ("symbols", "parts"):
            fix = ' Take one member with "choose" or "random", or use "for each".' * (kind == "group")
            raise self.source.fault(
                at, f'this holds {KINDS[kind]}, so it has nothing named "{name[:100]}".{fix}'
            )
        if name not in (parts := whole.parts()):
            raise self.source.fault(at, names.unknown(name, parts, "symbol" if kind == "symbols" else "part"))
        return parts[name]

    def _built_in(self, name: str, at: int, part: Part) -> Typed | None:
        side, _, rest = name.partition(".")
        if name in part.sides:
            return Typed(Read("fighter", name, at), FIGHTER)
        if name in part.supplies:
            return Typed(Read("fight", name, at), NUMBER if name in (*FACING, PARTY_SIZE) else FLAG)
        if name in GROUPS and part.chooses:
            return Typed(Op(name, ()), Type("group", member=FIGHTER))
        if side in SIDES and rest in self.sides and _sees(side, part):
            return with_parts(Read("side", name, at), self.sides[rest])
        if name in self.declared.records and self.table == "fighter":  # one with every column at its default
            return Typed(Read("option", f"options.#{name}", at), Type("row", table=name))
        if (grid := self.declared.grids.get(name)) and grid.written.kind == "deck":
            return Typed(Const(grid.pile), Type("pile", table=name))
        return None

    def unknown(self, name: str, at: int, part: Part, scope: Scope) -> TiltyardError:
        return self.source.fault(
            at, self._out_of_reach(name, part, scope) or self._nearest(name, at, part, scope)
        )

    def _out_of_reach(self, name: str, part: Part, scope: Scope) -> str | None:
        side, _, rest = name.partition(".")
        if side in (MY, FOE) and side not in part.sides:
            seen = "only one fighter" if part.sides else "no fighter"
            return f'{part.title} cannot use "{name}": it sees {seen}.'
        if name in self.shared:
            return f'{part.title} cannot use the shared track "{name}".'
        if (track := rest if side in (MY, FOE) else name) in self.sides and part.chooses:
            return f'"{track}" belongs to a side. Did you mean "our.{track}" or "their.{track}"?'
        if side in GROUPS and rest and part.chooses and side not in assigned(scope.lines):
            return (
                f'"{side}" is a group. To reach its members, write "for each one in {side}:" and '
                f'"one.{rest}".'
            )
        whole, _, last = rest.rpartition(".")
        if whole in self.own and self.own[whole][1].kind == "parts":
            return f'a part goes in square brackets, as in {side}.{whole}["{last}"].'
        if side in SIDES and not _sees(side, part):
            return f'{part.title} cannot use "{name}".'
        if side in SIDES:
            return f'{names.unknown(rest, self.sides, "track")} Declare it under "each side:".'
        if side == IT and name not in assigned(scope.lines):
            return '"it" stands for each member of a group, so it goes only after "where" or "by".'
        if name in (*GROUPS, *FACING, *RESTS, ONE_ON_ONE, PARTY_SIZE) and name not in assigned(scope.lines):
            return f'{part.title} cannot use "{name}".'
        if grid := self.declared.grids.get(name):
            use = f"{name}(1d6)" if grid.written.kind == "table" else f"roll(2 of {name})"
            return f'"{name}" is a {grid.written.kind}, which is used as in "{use}".'
        if name in self.own and part.sides:
            meant = names.listed(
                (f'"{each}.{name}"' for each in ([IT] if IT in scope.values else part.sides)), "or"
            )
            later = ", and no working value of that name is set yet" * (name in assigned(scope.lines))
            return f'"{name}" belongs to a fighter{later}. Did you mean {meant}?'
        if name in assigned(scope.lines):
            return f'"{name}" is used before it is set. Give it a value on an earlier line.'
        if (
            any((rest or name) in tracks for tracks in self.declared.tracks.values())
            and "track" in part.title
        ):
            return f'{part.title} can use only the tracks above it, of its own kind, so not "{name}".'
        if part.writes and (rest or name) in self.declared.tracks["tracks"]:
            return f'{part.title} is judged before the fight, so it cannot use the track "{name}".'
        if self.declared.layers and "armor" in (name, rest):
            return f'armor that is worn in layers is read a column at a time, as in "{name}.soak".'
        if part is PARTS["column"] and any(name in each for each in self.declared.columns.values()):
            return f'a column is worked out from those above it in its own row, so not from "{name}".'
        if side in (MY, FOE) and (rest in self.shared or rest in self.options):
            return f'"{rest}" belongs to the whole fight. Write it without "{side}.".'
        if name.lower() in ("true", "false"):
            return f"write {'yes' if name.lower() == 'true' else 'no'} in place of {name}."
        if name in self.declared.defines:
            return f'"{name}" is a define, so it needs brackets, as in "{name}()".'
        for other in self.declared.with_lines:
            if other.body is not scope.lines and name in assigned(other.body):
                how = "Values go into a define in its brackets, and come out by return."
                return f'"{name}" is a working value of "{other.name}", and cannot be seen here. {how}'
        return None

    def _nearest(self, name: str, at: int, part: Part, scope: Scope) -> str:
        known = [each for each in self._all(scope) if self.find(each, at, part, scope)]
        side, _, rest = name.partition(".")
        if side in part.sides:
            known = [each for each in known if each.startswith(f"{side}.")]
        last = name.rpartition(".")[2]
        alike = [each for each in known if each.rpartition(".")[2] == last or each.startswith(f"{name}.")]
        if not alike and side in part.sides:
            alike = [f"{side}.{each}" for each in names.near(rest, self.own)]
        if nearest := alike[:4] or (side not in part.sides and names.near(name, known)):
            meant = names.listed(map(names.quoted, nearest), "or")
            return f'there is nothing named "{name[:100]}". Did you mean {meant}?'
        if name in ("enemies", "opponents", "friends") and part.chooses:
            return f'there is nothing named "{name}". The groups are "foes", "party" and "allies".'
        if side in part.sides:
            gear = rest.partition(".")[0]
            heading = f'"{gear}:"' if gear in GEAR else '"fighter:" or "tracks:"'
            return f'there is nothing named "{name[:100]}". Declare it under {heading}.'
        return f'there is nothing named "{name[:100]}". If it is a word, put it in quotes.'

    def _all(self, scope: Scope) -> Iterator[str]:
        yield from (*scope.values, *self.shared, *self.options, *self.own)
        yield from (f"{side}.{name}" for side in (MY, FOE) for name in self.own)


def _sees(side: str, part: Part) -> bool:
    """Whether some part of the rules can use the tracks of "our" or "their" side. A rest has no foes."""
    return part.chooses or (side == "our" and RESTS[0] in part.supplies)
