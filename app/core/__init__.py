"""What every other part shares: the team file, plans and reports, results, the budget. It imports none of them."""
