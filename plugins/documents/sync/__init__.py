"""Keeping the documents in step with SharePoint and OneDrive."""
