"""Training: one resumable loop, and what each model learns in it."""
