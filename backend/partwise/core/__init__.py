"""What Blender shares with the backend. It needs numpy alone, and keeps to the syntax of Python 3.11."""
