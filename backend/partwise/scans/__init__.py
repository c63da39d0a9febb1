"""What every job does first with a user's shape: check it, clean it, and find its frame."""
