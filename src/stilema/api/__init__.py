"""One short module per verb of the public API, with the result that it returns.

It may import every package but `cli` and `studio`.
"""
