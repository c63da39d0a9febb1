"""The jobs. The worker, the command line and the Python API all call these functions."""
