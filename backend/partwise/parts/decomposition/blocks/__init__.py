"""Fits rounded blocks to matter on a grid. Complete and Decompose both build on it."""
