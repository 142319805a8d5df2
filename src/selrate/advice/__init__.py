"""The papers' question, asked of a user's own model or data."""
