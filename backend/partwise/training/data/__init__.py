"""Training data: furniture programs, real meshes, and simulated scans of both."""
