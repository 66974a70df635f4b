"""Fetching a model's files, and converting them to the form that runs here."""
