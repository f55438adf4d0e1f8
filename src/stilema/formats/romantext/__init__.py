"""Roman-numeral analyses, laid over their scores."""
