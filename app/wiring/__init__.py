"""Settings in, working parts out: the only place that picks implementations."""
