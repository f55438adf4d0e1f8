"""The studio: a local web app over the public API, for people who do not use a terminal."""
