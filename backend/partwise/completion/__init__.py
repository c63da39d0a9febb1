"""The steps of Complete, in the order clean, orient, infer, surface, evidence."""
