"""Evidence and results as HTML, engraved scores and charts.

It may import `harmonizer` and the packages below it.
"""
