"""The writes to a calendar."""
