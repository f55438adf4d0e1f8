"""A running performance: inputs, takes, retraining, decisions and outputs.

It may import `report` and the packages below it.
"""
