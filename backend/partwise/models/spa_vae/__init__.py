"""SPA-VAE: a few shapes, many poses, and a hard assignment. Equation numbers are the paper's."""
