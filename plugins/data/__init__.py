"""Figures and lists from a company's PostgreSQL, for whoever may see them."""
