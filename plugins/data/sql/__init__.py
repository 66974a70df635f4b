"""Running a query for a caller: the guard, the restricted login, and what the database holds."""
