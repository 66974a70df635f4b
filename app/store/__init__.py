"""Conserje's own state in PostgreSQL."""
