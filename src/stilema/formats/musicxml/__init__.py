"""MusicXML files to scores and back, and MuseScore's files by way of MusicXML."""
