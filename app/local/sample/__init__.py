"""The fictional company that a new home starts with."""
