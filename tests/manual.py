"""Runs a page's examples as a reader would: in order, in the current folder.

| A fenced block | Is |
|---|---|
| `sh` or `console` | run. In `console`, the lines after a command must appear in what it prints. |
| `python`, with `>>>` | run as a doctest. |
| marked `file=NAME` or `append=NAME` | written to that file, which a later command must use. |
| marked `from=GAME` | found, line by line, in that game's rules, which are then run. |
| marked `replace=GAME` | put in place of the block of that game's rules with its heading, and run. |
| `powershell` | compared with the `sh` block before it, since no test runs on Windows. |

Any other block is an error, so that no example goes untested.
"""

import doctest
import io
import re
import shlex
import tomllib
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from markdown_it import MarkdownIt

import tiltyard
from tiltyard.cli import main
from tiltyard.games.game import from_text

ROOT = Path(__file__).parents[1]
# Examples that take minutes or need a browser: how each begins, the file that runs it, and its words there.
RUN_ELSEWHERE = {
    "python3 -m venv": (".ci/run", "python3 -m venv .venv"),
    "pip install -c": (".ci/run", 'pip install -c constraints.txt -e ".[test]"'),
    "pip install .": (".ci/try-install", 'pip" install'),
    "pytest -n auto": (".ci/run", "pytest -n auto"),
    "tiltyard site": ("tests/site/conftest.py", '"site"'),
    "python -m http.server": ("tests/site/conftest.py", "http.server"),
    "<iframe": ("tests/site/test_site.py", "<iframe src="),
}


def examples(text):
    """A page's blocks of code, and the commands in its sentences that have no placeholder such as FILE."""
    for token in MarkdownIt().parse(text):
        if token.type in ("fence", "code_block"):
            yield token.info, token.content
        for span in token.children or ():
            is_command = span.type == "code_inline" and re.match(r"tiltyard \w+ \S", span.content)
            if is_command and not re.search(r"\b[A-Z]{3,}\b|\.\.\.", span.content):
                yield "sh", span.content


def run(text):
    """Run every example of a page, and fail on any that cannot be run."""
    unused, previous = set(), ""
    for info, body in examples(text):
        kind, _, mark = info.partition(" ")
        how, _, name = mark.partition("=")
        if how in ("file", "append"):
            with Path(name).open("w" if how == "file" else "a", encoding="utf-8") as file:
                file.write(body)
            unused.add(name)
        elif how in ("from", "replace"):
            game = _quoted(name, body) if how == "from" else _replaced(name, body)
            fighters = list(game.fighters)
            tiltyard.attack(game, fighters[0], fighters[-1])
        elif body.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(body, {}, "example", None, 0)
            assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
        elif kind == "powershell":
            assert body.replace("py ", "python3 ").replace("\\Scripts\\", "/bin/") == previous
        else:
            for command, expected in _commands(kind, body):
                _run_command(command, expected)
                unused -= set(command.split())
        previous = body
    assert not unused, f"this example is not run, since no later command uses it: {unused}"


def _rules(game):
    return tomllib.loads(game.to_toml())["rules"]


def _quoted(name, excerpt):
    game = tiltyard.load(name)
    remaining = iter(_rules(game).splitlines())
    for line in filter(None, excerpt.splitlines()):
        assert any(line in (each, each.partition("#")[0].rstrip()) for each in remaining), line
    return game


def _replaced(name, block):
    game = tiltyard.load(name)
    old = re.search(rf"(?m)^{re.escape(block.splitlines()[0])}\n(?: .*\n)+", _rules(game))[0]
    text = game.to_toml().replace(old, block)
    if Path(name).exists():
        Path(name).write_text(text, encoding="utf-8")
    return from_text(text, name)


def _commands(kind, body):
    """Each command of a block, with the lines that it should print."""
    body = body.replace("\\\n", "").replace(".venv/bin/", "")
    if kind == "console":
        assert body.startswith("$ "), f"this example is not run: {body}"
        return [(first, rest) for first, *rest in map(str.splitlines, re.split(r"(?m)^\$ ", body)[1:])]
    return [(command, []) for line in body.splitlines() for command in line.split(" && ")]


def _run_command(command, expected):
    for start, (path, words) in RUN_ELSEWHERE.items():
        if command.startswith(start):
            assert words in (ROOT / path).read_text(encoding="utf-8"), f"{path} no longer runs {command}"
            return
    assert command.startswith("tiltyard "), f"this example is not run: {command}"
    words = shlex.split(command, comments=True)[1:]
    with redirect_stdout(io.StringIO()) as printed:
        status = _serve(words) if words[0] == "serve" else main(words)
    assert status == (1 if any(" fails " in line for line in expected) else 0), command
    for line in expected:
        assert _squeezed(line.strip(".")) in _squeezed(printed.getvalue()), command


def _serve(words):
    """Start the server on a free port, and stop where it would wait for a visitor."""
    with mock.patch("uvicorn.Server.run") as waiting, mock.patch("tiltyard.web.server._warm_up"):
        status = main([*words, "--port", "0", "--no-browser"])
    assert waiting.called
    return status


def _squeezed(text):
    return " ".join(text.replace("\u2588", "").split())
