"""The steps of Complete after the frame is found: infer, surface, evidence."""
