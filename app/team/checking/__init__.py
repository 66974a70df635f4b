"""The verifier, its judge, and the arithmetic that it evaluates."""
