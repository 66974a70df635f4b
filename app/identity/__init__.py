"""Sign-in with Entra ID: from a token to an employee, their groups and their roles."""
