"""Immutable note tables: NumPy columns with units in their names."""
