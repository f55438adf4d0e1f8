"""The command line: parse a request, call the API or a session, show the result.

It may import only `api`, `session` and `errors`, and starts the studio.
"""
