"""Operators: thin layers between the panel, the worker and the scene."""
