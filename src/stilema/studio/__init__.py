"""A local web app, for people who do not use a terminal.

It may import only `api`, `session` and `errors`.
"""
