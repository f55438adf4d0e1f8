"""ABC tune books to scores."""
