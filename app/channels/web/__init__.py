"""HTTP: the API, the page and, where it is configured, the Teams endpoint."""
