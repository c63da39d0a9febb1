"""Shapes to and from files."""
