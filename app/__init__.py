"""Conserje: an employee assistant."""
