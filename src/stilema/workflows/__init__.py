"""The verbs of the public API, and the model file."""
