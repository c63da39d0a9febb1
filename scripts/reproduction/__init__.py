"""Both papers' experiments. docs/reproduction.md has the results."""
