"""Learners and statistics that know only arrays.

It may import `parallel`, `results` and `errors`.
"""
