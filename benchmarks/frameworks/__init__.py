"""One two-specialist turn on Conserje and on three other frameworks."""
