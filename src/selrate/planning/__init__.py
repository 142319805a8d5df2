"""The rate of a user's own model, and the sample size that it needs."""
