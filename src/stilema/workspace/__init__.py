"""A user's work on disk, as the studio keeps it: scores, collections, their models, and a bin.

Nothing here knows of a browser. It may import what `api` may.
"""
