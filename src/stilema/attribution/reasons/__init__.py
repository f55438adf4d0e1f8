"""Why a score leans to a style, and what sets styles of scores apart."""
