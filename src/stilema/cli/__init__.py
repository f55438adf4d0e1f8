"""The command line: parse a request, call the public API, show the result."""
