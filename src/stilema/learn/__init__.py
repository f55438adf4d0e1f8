"""Learners and statistics that know only arrays."""
