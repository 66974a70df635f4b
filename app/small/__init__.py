"""All that helps a weak model. It fills the same plans and drafts as a strong one, and `large` runs none of it."""
