"""MEI files to scores."""
