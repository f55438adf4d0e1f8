"""The table of kinds, a trained model, its verdicts, cross-validation and its file.

It may import `attribution`, `playing` and the packages below them.
"""
