"""The steps of Decompose. All work on a shape that is upright, squared up and has diagonal 1."""
