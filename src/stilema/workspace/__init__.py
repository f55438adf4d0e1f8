"""A user's work on disk, as the studio keeps it.

Scores and takes alike lie in collections, which share one history of models, one check for
staleness, one bin and one queue of jobs. `Store` holds them. Nothing here knows of a browser.
"""
