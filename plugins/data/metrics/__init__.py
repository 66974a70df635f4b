"""The `metric` tool: from a draft to SQL by the catalog, and from its rows to sentences."""
