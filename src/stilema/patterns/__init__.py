"""Short patterns of melody, rhythm, counterpoint and harmony, free of key and note values."""
