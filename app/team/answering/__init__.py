"""From reports to the answer: the sentences that open it, its citations, and what it offers next."""
