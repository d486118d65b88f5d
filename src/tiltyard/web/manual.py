"""The manual as web pages, so that it is one click from the workbench, with or without a connection."""

import posixpath
from functools import cache
from html import escape
from pathlib import Path
from re import sub

from markdown_it import MarkdownIt
from markdown_it.token import Token

CARRIED = Path(__file__).with_name("manual_source")  # by a wheel; a checkout has it at its top
ROOT = CARRIED if CARRIED.is_dir() else Path(__file__).parents[3]
SOURCES = (
    "README.md",
    "CHANGELOG.md",
    "examples/README.md",
    "docs/**/*.md",
    "docs/**/*.svg",
    "docs/**/*.png",
)
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="{top}../icon.svg">
<link rel="stylesheet" href="{top}../css/manual.css">
<nav aria-label="Manual"><a href="{top}README.html#manual">Contents</a>
<a href="{top}docs/tutorial.html">Tutorial</a>
<a href="{top}docs/rules.html">Written rules</a> <a href="{top}docs/page.html">The page</a></nav>
<main>{body}</main>
</html>
"""


@cache
def files() -> dict[str, bytes]:
    """By their addresses under the manual's folder."""
    sources = {
        path.relative_to(ROOT).as_posix(): path for each in SOURCES for path in sorted(ROOT.glob(each))
    }
    return {
        _address(name): _page(name, sources).encode() if name.endswith(".md") else path.read_bytes()
        for name, path in sources.items()
    }


def _address(link: str) -> str:
    return sub(r"\.md(?=$|#)", ".html", link)


def _page(name: str, sources: dict[str, Path]) -> str:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, titles = markdown.parse(sources[name].read_text("utf-8")), []
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "heading_open" and following:
            titles.append(following.content)
            token.attrSet("id", sub(r"[^\w -]", "", following.content).lower().replace(" ", "-"))
        if token.type in ("table_open", "fence"):
            token.attrSet("tabindex", "0")  # they may scroll sideways
        token.attrs.pop("style", None)  # which the page's policy forbids
        for link in (each for each in token.children or () if each.type == "link_open"):
            _relink(link, name, sources)
    body = markdown.renderer.render(tokens, markdown.options, {})
    return PAGE.format(title=escape(titles[0]), top="../" * name.count("/"), body=body)


def _relink(link: Token, name: str, sources: dict[str, Path]) -> None:
    """A link to a file of the repository that the manual lacks becomes plain text."""
    href = str(link.attrs["href"])
    if href.startswith(("http", "#")):
        return
    if posixpath.normpath(posixpath.join(posixpath.dirname(name), href.partition("#")[0])) in sources:
        link.attrSet("href", _address(href))
    else:
        del link.attrs["href"]
