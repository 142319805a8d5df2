"""From the papers' printed numbers and claims to verdicts."""
