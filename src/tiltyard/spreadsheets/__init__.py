"""Importing designers' spreadsheets into a game, and exporting a game as one.

| Term | Meaning |
|---|---|
| sheet | One worksheet of a file. A CSV file has one. |
| line | A row of a sheet that holds anything. `x` is always a column's number, from 0. |
| block | A header and the lines under it. A sheet may have several. |
| table, field | A game's fighters or one kind of its gear, and one of that table's own columns. |
| role | What a field does, such as "to hit", whatever the game calls it. |
| entry | The values that one line gives to a row of a table. |
| fault | Something that stops the import, with its cell. A warning or a caution does not. |
| doubt | Two ways to read one column. |
| literal | Read cell for cell, with nothing inferred, as an exported workbook is. |

`importer.import_sheet` goes through these steps:

1. `formats` reads a file as sheets.
2. `layout` finds the blocks, section titles and rows in them, and `finding` picks the blocks that are wanted.
3. `columns` gives each column the field that the designer chose, or else one that its heading suggests and
   its cells fit. `questions` asks the designer about any doubt that is left.
4. `filters` picks the rows that are wanted. `outline` runs these four steps and holds their result.
5. `whole_table` reads those rows, `entries` each row, `values` each cell, and `notes` a row's words.
6. `merging` puts the entries into the game. `in_play` tries each row in an attack, and `warnings` says what
   was not used or may not have been meant. `imported` is the result, and `preview` the page's view of it.

`lookups` reads a sheet into a grid of written rules, and `workbook` exports a game.
"""
