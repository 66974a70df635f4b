"""One request from its plan to its answer, and the shipped team file with its prompts and examples."""
