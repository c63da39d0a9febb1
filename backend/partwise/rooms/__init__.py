"""From the pieces that were found in a room to whole, editable ones. All lengths are metres."""
