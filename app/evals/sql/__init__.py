"""The data specialist alone, on questions with a known query."""
