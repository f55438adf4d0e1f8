"""Humdrum ``**kern`` files to scores."""
