"""Carrying a plan out, from its first task to what is stored."""
