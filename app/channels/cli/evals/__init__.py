"""`eval` and its subcommands."""
