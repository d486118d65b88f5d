"""Designers' spreadsheets, in and out.

A file becomes grids of cells (`grids`, `text`, `workbooks`); a grid becomes blocks under a header (`headers`,
`blocks`); blocks become entries (`entries`, `cells`); and `importer` merges those into a game.
"""
