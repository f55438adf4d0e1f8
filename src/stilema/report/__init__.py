"""Evidence and tables as HTML, engraved scores and charts."""
