"""What follows from the findings: the sentences that open an answer, and the arithmetic in them."""
