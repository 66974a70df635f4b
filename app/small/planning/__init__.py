"""Planning with a weak model, where the examples, the model and a search each have a vote."""
