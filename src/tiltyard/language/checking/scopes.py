"""What a name means where it stands, and what the designer most likely meant if it means nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.language.checking.declarations import GEAR, Declarations
from tiltyard.language.program import FOE, MY, Expr, Read, Type
from tiltyard.language.reading import syntax


class Typed(NamedTuple):
    expr: Expr
    type: Type


class Part(NamedTuple):
    """A part of the rules, with what it may see and do."""

    title: str
    sides: tuple[str, ...] = (MY,)
    is_block: bool = False  # it runs, so it may set tracks; and a bare name is never the fighter's own
    shares: bool = False
    rolls: bool = False
    chooses: bool = False


PARTS = {
    "turn": Part('"turn"', (MY, FOE), is_block=True, shares=True, rolls=True, chooses=True),
    "exchange": Part('"exchange"', (MY, FOE), is_block=True, shares=True, rolls=True, chooses=True),
    "each round": Part('"each round"', (), is_block=True, shares=True, rolls=True),
    "rest": Part('"rest"', is_block=True, rolls=True),
    "initiative": Part('"initiative"', shares=True, rolls=True),
    "health": Part('"health"'),
    "out": Part('"out when"'),
    "tracks": Part("the start of a track"),
    "shared": Part("the start of a shared track", (), shares=True),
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


def assigned(lines: syntax.Lines) -> list[str]:
    found = (each.target for each in syntax.walk(*lines) if isinstance(each, syntax.Assignment))
    return [name for name in dict.fromkeys(found) if "." not in name]


class Names:
    """The declared names. Tracks are added as their types become known."""

    def __init__(self, declared: Declarations) -> None:
        self.declared, self.source = declared, declared.source
        self.own: dict[str, tuple[bool, Type]] = {}  # a fighter's: whether it is a track, and its type
        self.shared: dict[str, Type] = {}
        self.options = {name: column.type for name, column in declared.columns["options"].items()}
        for table in ("fighter", *GEAR):
            for name, column in declared.columns.get(table, {}).items():
                self.own[name if table == "fighter" else f"{table}.{name}"] = (False, column.type)

    def find(self, name: str, at: int, part: Part, scope: Scope) -> Typed | None:
        side, _, rest = name.partition(".")
        if name in scope.values:
            expr, type_ = scope.values[name]
            return Typed(Read(expr.scope, expr.key, at) if isinstance(expr, Read) else expr, type_)
        if name in self.own and part.sides and not part.is_block:
            side, rest = MY, name
        if side in part.sides and rest in self.own:
            is_track, type_ = self.own[rest]
            return Typed(Read("track" if is_track else "column", f"{side}.{rest}", at), type_)
        if name in self.shared and part.shares:
            return Typed(Read("shared", f"shared.{name}", at), self.shared[name])
        if name in self.options:
            return Typed(Read("option", f"options.{name}", at), self.options[name])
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
        if name in self.own and part.sides:
            meant = names.listed((f'"{each}.{name}"' for each in part.sides), "or")
            later = ", and no working value of that name is set yet" * (name in assigned(scope.lines))
            return f'"{name}" belongs to a fighter{later}. Did you mean {meant}?'
        if name in assigned(scope.lines):
            return f'"{name}" is used before it is set. Give it a value on an earlier line.'
        if (
            any((rest or name) in tracks for tracks in self.declared.tracks.values())
            and "track" in part.title
        ):
            return f'{part.title} can use only the tracks above it, of its own kind, so not "{name}".'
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
        if side in part.sides:
            gear = rest.partition(".")[0]
            heading = f'"{gear}:"' if gear in GEAR else '"fighter:" or "tracks:"'
            return f'there is nothing named "{name[:100]}". Declare it under {heading}.'
        return f'there is nothing named "{name[:100]}". If it is a word, put it in quotes.'

    def _all(self, scope: Scope) -> Iterator[str]:
        yield from (*scope.values, *self.shared, *self.options, *self.own)
        yield from (f"{side}.{name}" for side in (MY, FOE) for name in self.own)
