"""Audio files to recordings and back."""
