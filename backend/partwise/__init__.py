"""Partwise: furniture as editable parts, and whole objects from partial scans.

Nothing is imported here: Blender's process loads a few of the modules, and must never load torch.
"""

__version__ = "0.1.0"
