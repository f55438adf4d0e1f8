"""MIDI files to messages, performances and scores, and back."""
