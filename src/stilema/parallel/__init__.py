"""Workers, their progress and their cancelling.

It may import only `errors`.
"""
