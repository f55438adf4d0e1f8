"""What the readers of notation share: bars, written notes and XML."""
