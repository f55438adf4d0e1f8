"""Beat, key, phrase, chord and function, inferred from the notes of a score."""
