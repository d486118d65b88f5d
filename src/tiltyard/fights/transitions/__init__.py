"""The first half of the factored solver: what can happen to each fighter, worked out apart from the other.

A *transition table* holds a phase's outcomes for each input. Since a phase sees only one condition, the rules
run once for each condition, and not for each pair. The compiled `search` follows the tables as far as
they go, and has Python fill in the entries that it lacked (`lookups`, `tables`). Entries are stored as
`outcome_trees`, under keys in a hash table (`index`). The `cache` keeps tables from one fight to the next.
"""
