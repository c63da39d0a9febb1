"""Pictures of what Partwise makes."""
