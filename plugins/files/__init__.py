"""Bytes to text and tables, for every part that takes a file."""
