"""How someone is playing: windows, features, takes and ports."""
