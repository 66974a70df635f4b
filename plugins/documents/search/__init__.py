"""Scoring passages, and cutting quotes and tables from them."""
