"""A way to a person: a request for one of the company's groups, sent once the employee has approved its card."""
