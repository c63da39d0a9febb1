"""Arrays to objects and back. Scripts may call these functions directly."""
