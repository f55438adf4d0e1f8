"""MIDI and OSC ports, and replayed files, on one clock.

It may import `formats` and the packages below it.
"""
