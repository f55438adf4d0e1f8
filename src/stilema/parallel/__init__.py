"""Our processes and threads: how many there are, what they may print, and when they end.

It may import only `errors` and `progress`.
"""
