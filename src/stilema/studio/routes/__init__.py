"""The studio's requests, a module for each part of its pages."""
