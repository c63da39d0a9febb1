"""Installing the backend, and talking to it."""
