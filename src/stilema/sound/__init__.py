"""Recordings to evidence: frames, the room's noise, notes, and the features of the sound itself.

It may import `corpus`, `formats` and what lies below them, but not `playing`: `models.recordings`
joins the features of the notes to those found here.
"""
