"""The HR server that ships with Conserje. It trusts nothing but the caller's identity."""
