"""The workbench page: a thin front on the Python API.

`routes` answers each request with plain functions, and `app` only adapts them to HTTP. The front end, in
`static`, is plain ES modules with no build step, and has no rules or statistics.

- Every change goes through `work/work.js`, which stores it and then makes it to the game's latest text.
- Every answer is held by a `Panel` (`answers/`), which knows whether it still fits its question and game.
- Every request goes through `api.js`, by a relative address.
- `work/storage.js` and `share/link.js` give the formats of saved work and of links.
- `npm run bundle` packs the rules editor, CodeMirror, into `vendor/codemirror.js`.
"""
