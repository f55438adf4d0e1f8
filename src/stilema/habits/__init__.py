"""Habits of composition under the names that musicians give them, found in the notes alone.

No model weighs them: they are counted beside it, to say in known terms how styles differ.
"""
