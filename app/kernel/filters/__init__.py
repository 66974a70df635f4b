"""What every tool call passes through, outermost first: results, audit, limits, gate."""
