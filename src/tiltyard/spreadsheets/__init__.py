"""Designers' spreadsheets, in and out.

An import goes through these steps:

1. `formats` reads a file as worksheets.
2. `layout` finds the headers, section titles and rows in them. A heading only proposes a field.
3. `columns` gives each column the field that the designer chose, or else one that its values fit. Where a
   column has two likely readings, `questions` asks the designer.
4. `filters` picks the rows that are wanted. `outline` holds the result of these four steps.
5. `gathering` reads those rows, `entries` each row, `values` each cell, and `notes` a row's words.
6. `importer` merges them into the game. `playing` tries each row in an attack, and `warnings` says what was
   not used or may not have been meant.

`lookups` reads a sheet into a grid of written rules, and `workbook` exports a game.

In this package a sheet is always a worksheet, and a table is a game's fighters or one kind of its gear.
"""
