"""Simulated room scans, from which the piece finder learns. All lengths are metres."""
