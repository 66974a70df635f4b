"""A PDF or a scan knows only where its words and lines are. This finds what they add up to."""
