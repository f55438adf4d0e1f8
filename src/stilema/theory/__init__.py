"""Beat, key, phrase, chord and function, inferred from the notes of a score.

It may import `music`, `learn` and the packages below them.
"""
