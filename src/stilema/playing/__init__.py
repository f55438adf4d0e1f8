"""Notes as played to evidence: features, methods and rules.

It may import `corpus` and the packages below it, but no other kind of music.
"""
