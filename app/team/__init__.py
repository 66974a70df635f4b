"""The supervisor, its specialists, and the checks between them."""
