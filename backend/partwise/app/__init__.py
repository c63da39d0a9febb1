"""The ways in: the command line, the worker and the doctor."""
