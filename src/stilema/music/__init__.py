"""Immutable note tables: NumPy columns with units in their names.

It may import `parallel`, `results` and `errors`.
"""
