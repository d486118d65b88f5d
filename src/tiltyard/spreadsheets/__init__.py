"""Designers' spreadsheets, in and out.

`formats` reads a file as worksheets, `layout` finds the headers and rows in them, and `values` reads each
cell. `importer` merges those rows into a game, and `workbook` writes a whole game as one workbook.
In this package a sheet is always a worksheet, and a table is a game's weapons, armor or fighters.
"""
