"""Who wrote a score: experts, passages and rules."""
