"""Folders, manifests and takes; their groups and folds.

It may import `formats` and the packages below it.
"""
