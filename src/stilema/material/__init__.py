"""Shared material, located: the occurrences of a pattern, and what one work takes from another.

Both compare melodic lines by their steps on the staff, so key, mode and ficta do not hide them.
"""
