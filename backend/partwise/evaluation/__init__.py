"""The measures of both papers, as functions on arrays."""
