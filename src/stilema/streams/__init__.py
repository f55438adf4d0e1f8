"""A sensor's numbers to evidence: postures and movements, whatever the channels measure."""
