"""Spanish and English: wording, numbers and dates, shared by every plugin."""
