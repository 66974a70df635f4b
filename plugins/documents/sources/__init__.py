"""SharePoint and OneDrive: the application reads a library, and each employee's own access decides what they see."""

PERMISSION = "Sites.Selected"
"""Of the application, which syncs, and delegated, for the check of each file."""
KEY = "sharepoint:"
"""A document's key is this, its source's id, a slash and its item's id."""
