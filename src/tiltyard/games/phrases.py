"""What people type on a command line: values, dotted paths, fighters and sides."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from tiltyard.errors import LimitError, TiltyardError

Path = tuple[str | int, ...]

MOST_CHARACTERS = 10_000
MOST_NESTING = 10
CLOSERS = {"[": "]", "{": "}", "(": ")"}
BARE_KEY = re.compile(r"[\w-]+", re.ASCII)
TOKENS = re.compile(  # TOML's strings and comments, and in group 1 its punctuation
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?|#[^\n]*+'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|([][{}.=,\n])",
    re.DOTALL,
)


def split(text: str, separator: str, most: int = MOST_CHARACTERS) -> list[str]:
    """Split at a separator that no quote or bracket protects."""
    if len(text) > most:
        raise LimitError(f"{text[:40]}... is past the limit of {most:,} characters.")
    parts, waiting = [""], list[str]()
    for character in text:
        if waiting and character == waiting[-1]:
            waiting.pop()
        elif waiting and waiting[-1] in "\"'":
            pass
        elif character in CLOSERS or (character in "\"'" and not parts[-1][-1:].isalnum()):
            waiting.append(CLOSERS.get(character, character))  # a quote after a letter is an apostrophe
        elif character == separator and not waiting:
            parts.append("")
            continue
        if len(waiting) > MOST_NESTING:
            raise LimitError(f"{text[:40]}... is past the limit of {MOST_NESTING} nested brackets.")
        parts[-1] += character
    if waiting:
        raise TiltyardError(f"{text} lacks a closing {waiting[-1]}.")
    return [part.strip() for part in parts]


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def parse(text: str) -> dict[str, Any]:
    """TOML, if it is shallow enough: the parser recurses on brackets, and is quadratic in a key's dots."""
    depth = dots = 0
    for token in TOKENS.finditer(text):
        if token[1]:
            depth = max(0, depth + (token[1] in "[{") - (token[1] in "]}"))
            dots = dots + 1 if token[1] == "." else 0
        if depth > MOST_NESTING or dots >= MOST_NESTING:
            line = text.count("\n", 0, token.start()) + 1
            raise LimitError(
                f"line {line} is past the limit of {MOST_NESTING} nested brackets or dotted keys"
            )
    if re.search(r"\b0[xob]\w{1000}", text):  # Python would refuse to print it
        raise LimitError("a number is past the limit of 1,000 digits")
    return tomllib.loads(text)


def likely_slip(text: str, error: Exception) -> str:
    """Why TOML was refused. Text from a web page or a word processor has marks that are easy to miss."""
    mark = ""
    if at := re.search(r"\(at line (\d+), column (\d+)\)$", str(error)):
        mark = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :][:1]
    if mark == "`":
        return "Remove the lines of backticks that stood around the text where it was copied from."
    if mark.isascii() or mark.isalnum():
        return 'Text, dice and fractions go in quotes, as in "1d6+1" or "1/3".'
    return (
        f"There is a {unicodedata.name(mark, 'strange mark').lower()} there. Type a plain one in its place."
    )


def toml(value: Any) -> str:
    """A value on one line of a game file."""
    if isinstance(value, dict):
        entries = ", ".join(f"{toml_key(str(name))} = {toml(part)}" for name, part in value.items())
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml, value))}]"
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
        return text if text.isprintable() else "".join(c if c.isprintable() else escaped(c) for c in text)
    return str(value).lower()


def toml_key(name: str) -> str:
    return name if BARE_KEY.fullmatch(name) else toml(name)


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a value, at any depth, except dictionary keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def escaped(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code < 1 << 16 else f"\\U{code:08x}"


def value(text: str, most: int = MOST_CHARACTERS) -> Any:
    """A TOML value, in which a name may go without its quotes."""
    text = text.strip()
    if len(text) > most:
        split(text, ",", most)  # raises the error for its length
    try:
        (parsed,) = parse(f"value = {text}").values()
    except ValueError:
        split(text, ",")  # raises if it is past a limit
        if text.startswith("[") and text.endswith("]"):
            return [value(part) for part in split(text[1:-1], ",") if part]
        if text.startswith("{") and text.endswith("}"):
            return {unquoted(name): part for name, part in assignments(split(text[1:-1], ",")).items()}
        return unquoted(text)
    return parsed


def assignment(text: str) -> tuple[str, str]:
    name, *rest = split(text, "=")
    if not name or not rest or not any(rest):
        raise TiltyardError(f'expected NAME=VALUE, not "{text}".')
    return name, "=".join(rest)


def assignments(texts: Iterable[str]) -> dict[str, Any]:
    """Several NAME=VALUE. Of two for one name, the later counts."""
    return {name: value(rest) for name, rest in map(assignment, filter(None, texts))}


def path(text: str) -> tuple[str, ...]:
    parts = tuple(map(unquoted, split(text, ".")))
    if not all(parts):
        raise TiltyardError(f'expected a path such as weapons.sword.damage, not "{text}".')
    return parts


def spell_path(parts: Path) -> str:
    """A path as a game file spells it."""
    spelled = (f"[{part + 1}]" if isinstance(part, int) else f".{spell_key(part)}" for part in parts)
    return "".join(spelled).lstrip(".")


def spell_key(name: str) -> str:
    return name if BARE_KEY.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    return f"'{text}'" if '"' in text else f'"{text}"'


def fighter(text: str) -> tuple[str, dict[str, Any]]:
    """`NAME,field=value,...` as the name and the changes."""
    name, *changes = split(text, ",")
    for change in changes:
        if change and len(split(change, "=")) == 1:
            raise TiltyardError(
                f'in {text}, expected field=value after the comma, not "{change}". '
                "Put a name that holds a comma in quotes, or leave its comma out."
            )
    return unquoted(name), assignments(changes)


def side(text: str) -> list[tuple[int, str]]:
    """`conan+3*joe` as each fighter with its number."""
    units: list[str] = []
    for part in split(text, "+"):
        if units and (units[-1].endswith("=") or re.fullmatch(r"\d+(d\d+)?(,.*)?", part)):
            units[-1] += f"+{part}"  # the plus of `strength=+1` or `damage=1d6+1`
        else:
            units.append(part)
    if not all(units):
        raise TiltyardError(f'expected a side such as conan+3*joe, not "{text}".')
    found = [(re.fullmatch(r"(\d{1,99})\s*\*\s*(.+)", unit), unit) for unit in units]
    return [(int(counted[1]), counted[2]) if counted else (1, unit) for counted, unit in found]


def spell_value(value: Any) -> str:
    """A value as it could be typed again."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{spell_key(name)}={spell_value(part)}" for name, part in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(spell_value, value)) + "]"
    if isinstance(value, str):
        return value if re.fullmatch(r"[^\W\d][\w /-]*|\d+d\d+", value) else _quoted(value)
    return str(value).lower()
