"""Files to music and back.

It may import `theory` and the packages below it.
"""
