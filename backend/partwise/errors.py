class PartwiseError(Exception):
    """A failure whose message is written for the user: what went wrong, and what to do."""
