"""Bilingual phrases and folded words. Only the standard library is used, since the deployment hooks import it."""
