"""MIDI, audio and OSC ports, and what comes through them.

It may import `formats` and the packages below it.
"""
