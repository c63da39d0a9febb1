"""Pieces made of parts: generating, decomposing, editing and joining them."""
