"""The writer for a weak model, which only chooses among what code finds."""

from app.small.writer.choosing import ChoosingWriter

__all__ = ["ChoosingWriter"]
