"""A game's tables for print. Every cell is text, so that a spreadsheet keeps "6+" as it is."""

from tiltyard import names
from tiltyard.games.game import TABLES
from tiltyard.games.rulebook import Rulebook
from tiltyard.reports.model import Report, Table


def report(book: Rulebook) -> Report:
    called = (each.table if each.table in TABLES else each.title.lower() for each in book.sections)
    tables = names.listed(dict.fromkeys(called))
    blocks = [Table(each.title, each.columns, each.rows) for each in book.sections]
    return Report(tables.capitalize(), f"The {tables} of {book._game.source}.", blocks)
