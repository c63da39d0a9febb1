"""The steps of the edits: resizing a piece, and steering the generator towards one."""
