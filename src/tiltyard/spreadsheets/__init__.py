"""Designers' spreadsheets, in and out.

A file becomes grids of cells (`text`, `workbooks`). A grid becomes blocks under a header (`headers`,
`blocks`, `finding`). Blocks become entries (`entries`, `cells`), which `importer` merges into a game.
`whole` writes a game as one workbook.
"""
