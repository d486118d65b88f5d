"""Fighting many matchups, each distinct one once, and measuring them.

A question makes `loadouts` and asks its `cache` for a `measure` of them. The cache has `workers` evaluate the
`bouts` that it does not know yet. A figure that was simulated carries its errors (`racing`).
"""
