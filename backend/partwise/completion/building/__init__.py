"""Builds a piece from parts, where the occupancy says that there is matter."""
