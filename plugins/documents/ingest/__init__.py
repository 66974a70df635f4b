"""Putting files and folders in."""
